// The part of the Emitter that reads C values: from memory, from the probe's context, and from
// inside a value that was already read.
//
// Most reads accept any address, and call a function or a bpf_probe_read helper. A direct load is
// cheaper, but the verifier allows it only through a pointer whose type it has tracked, such as
// `curtask`. It also forbids most arithmetic on such a pointer, while a script may compute anything
// with it. So a tracked pointer is normally "laundered" at once, which turns it into a plain number
// for the verifier. Only direct loads, and helpers that require a typed pointer, use it as it came:
//
//   curtask.pid              // a direct load through the tracked pointer
//   (uint64)curtask >> 12    // arithmetic on the laundered copy
#include <algorithm>

#include "codegen/emitter.h"
#include "codegen/maps/access.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

const Node& without_casts(const Node& node) {
  return node.as<op::Convert>() ? without_casts(node.operands[0]) : node;
}

uint32_t c_size(const Type& type) {
  if (type.is(Kind::boolean)) return 1;
  return type.is(Kind::pointer) ? 8 : type.size;
}

// After bpf_rdonly_cast, the verifier allows a plain load from any address in the kernel. It gives
// 0 if it faults.
Reg load_after_cast(Ir& ir, const WordCast& cast, Reg address, uint32_t size) {
  return ir.load_field(ir.kernel_function(cast.function, address, cast.record), 0, size);
}

// A function that gives the `size` bytes at an address. Written out, such a read takes several
// branches, and a large script has hundreds of them. It tries a plain load first, and only for a 0
// must the helper say whether the address was readable.
Reg word_reader(Unit& unit, uint32_t size) {
  const Signature signature{.name = "read_" + std::to_string(size),
                            .parameters = std::vector(2, Signature::integer),
                            .is_global = true};
  return unit.function(signature, [&](const std::vector<Reg>& arguments) {
    Ir& ir = unit.ir;
    const Reg address = arguments[0];
    if (const std::optional<WordCast>& cast = unit.program.word_cast) {
      ir.when(signed_less(address, 0), [&] {
        const Reg word = load_after_cast(ir, *cast, address, size);
        ir.when(word != 0, [&] { ir.finish(word); });
      });
    }
    const Reg word = ir.local();
    ir.rarely(read_memory(ir, word, size, {address, Memory::by_address}), [&] {
      unit.lose(ir.clamp(arguments[1], unit.program.sites.size() - 1), Loss::unreadable);
    });
    return ir.load(word);
  });
}

}  // namespace

// Evaluates a pointer without laundering it, so that the verifier still knows its type.
Reg Emitter::known_pointer(const Node& node) {
  const Node& pointer = without_casts(node);
  if (pointer.as<op::ContextAddress>()) return frame_.context();
  if (const auto* context = pointer.as<op::Context>()) {
    return ir_.load_field(frame_.context(), context->offset, 8);
  }
  if (pointer.calls(Builtin::curtask)) return ir_.pure_helper(BPF_FUNC_get_current_task_btf);
  if (const auto* load = pointer.as<op::Load>(); load && load->direct)
    return load_direct(pointer, true);
  throw Error(node.span, "the kernel cannot verify that this pointer is what it claims to be",
              "pass an argument of the probe, or `curtask`, as it is");
}

void Emitter::unless_null(const Node& node, Reg pointer, const Ir::Action& use) {
  const Node& source = without_casts(node);
  const auto* context = source.as<op::Context>();
  if (source.calls(Builtin::curtask) || source.as<op::ContextAddress>() ||
      (context && facts_.never_passes_null)) {
    return use();
  }
  // The program has left already if this is null, but the verifier has not kept that in mind.
  if (context && facts_.kind.context == HookContext::iteration &&
      context->offset == hook::Iterator::object_offset) {
    return ir_.when(pointer != 0, use);
  }
  // Some kernels wrongly assume that a tracepoint's arguments are never null, and remove a null
  // check as dead code. They cannot remove the check of the laundered copy. The second check is for
  // the verifiers that insist on one.
  ir_.either(
      ir_.launder(pointer) != 0, [&] { ir_.when(pointer != 0, use); },
      [&] { unit_.lose(node.site, Loss::unreadable); });
}

// At each load of a pointer through a tracked one, the verifier searches all the kernel's types to
// see whether it can trust the result. A cast spares it that, unless a helper needs the trust.
Reg Emitter::load_direct(const Node& node, bool needs_trust) {
  const int64_t offset = node.as<op::Load>()->offset;
  const std::optional<WordCast>& cast = unit_.program.word_cast;
  Reg pointer = known_pointer(node.operands[0]);
  Reg result = ir_.local();
  ir_.store(result, 0);
  unless_null(node.operands[0], pointer, [&] {
    ir_.store(result, cast && node.type.is(Kind::pointer) && !needs_trust
                          ? load_after_cast(ir_, *cast, ir_.launder(pointer) + offset, 8)
                          : ir_.load_field(pointer, offset, c_size(node.type)));
  });
  return ir_.load(result);
}

// Has `fill` write the raw bytes of a C value, and brings them into the layout of layout.h.
Reg Emitter::read_c_value(const Node& node, const Into& into,
                          const std::function<void(Reg)>& fill) {
  const Type& type = node.type;
  bool is_text = type.is(Kind::string);
  Reg to = destination(node, into);
  uint32_t size = layout_size(type);
  if (size == 0) return to;
  Frame::Mark mark(frame_);
  Reg bytes = is_text ? frame_.temporary(size) : to;
  if (type.is(Kind::buffer)) {
    ir_.store(to, type.size);
    bytes = to + 8;
    size -= 8;
  }
  if (c_size(type) < size) ir_.store(bytes + (size - 8), 0);
  fill(bytes);
  if (is_text) {
    convert_into(frame_, Type::array(Type::integer(1, false), type.size), type, bytes, to);
  }
  return is_word(type) ? word_from_c(type, ir_.load(to)) : to;
}

Reg Emitter::emit(const op::Extract& /*extract*/, const Node& node, const Into& into) {
  const Type& container = node.operands[0].type;
  const Value* known_offset = node.operands[1].constant();
  uint32_t size = c_size(node.type);
  uint32_t room =
      container.is(Kind::aggregation) || container.is(Kind::tuple) || container.is(Kind::string)
          ? layout_size(container)
          : container.size;
  // A read of a guarded map would copy the whole aggregation first.
  const auto* read = node.operands[0].as<op::Map>();
  if (read && unit_.program.maps[read->map].stored_in<storage::GuardedHash>() &&
      container.is(Kind::aggregation) && known_offset && is_word(node.type) && size == 8) {
    MapAccess access(frame_, read->map, node.operands[0].site);
    access.narrow_to_word(known_offset->bits());
    return access.perform(MapOp::get, evaluate_operands(node.operands[0])[0], 0, wants_short_code_);
  }
  Reg result = is_word(node.type) ? ir_.local() : destination(node, into);
  Frame::Mark mark(frame_);
  std::vector<Reg> operands{0, 0};
  if (known_offset) {
    operands = {evaluate(node.operands[0]), evaluate(node.operands[1])};
  } else {
    operands = evaluate_operands(node);
  }
  Reg bytes = operands[0] + (container.is(Kind::buffer) ? 8 : 0);
  Reg offset = operands[1];

  Block outside = ir_.block();
  Block done = ir_.block();
  if (size <= room) {
    ir_.jump_if(room - size < offset, outside);
    if (container.is(Kind::buffer)) ir_.jump_if(ir_.load(operands[0]) < offset + size, outside);
    // The verifier refuses a load from the stack that may be misaligned. An offset that varies is
    // that of an element, so the mask changes only what the verifier knows.
    if (is_word(node.type) && size != 0 && (!known_offset || known_offset->bits() % size == 0)) {
      const Reg at = ir_.clamp(offset, room - size) & (0 - uint64_t{size});
      ir_.store(result, word_from_c(node.type, ir_.load(bytes + at, size)));
    } else {
      Reg value = read_c_value(node, is_word(node.type) ? Into() : result, [&](Reg to) {
        read_memory(ir_, to, size, {ir_.launder(bytes) + offset});
      });
      store_value(unit_, node.type, result, value);
    }
    ir_.jump(done);
  }
  ir_.resume(outside);
  unit_.zero(result, layout_size(node.type));
  if (!container.is(Kind::string)) unit_.lose(node.site, Loss::out_of_bounds);
  ir_.resume(done);
  return load_value(ir_, node.type, result);
}

Reg Emitter::emit(const op::Load& load, const Node& node, const Into& into) {
  constexpr int64_t farthest_field = INT16_MAX;
  const bool is_direct = load.direct && load.offset + node.type.size <= farthest_field;
  if (is_direct && !is_word(node.type)) {
    return read_c_value(node, into, [&](Reg to) {
      unit_.zero(to, node.type.size);
      Reg pointer = known_pointer(node.operands[0]);
      unless_null(node.operands[0], pointer, [&] {
        for (uint32_t at = 0; at < node.type.size; at += 8) {
          ir_.store(to + at, ir_.load_field(pointer, load.offset + at, 8));
        }
      });
    });
  }
  if (is_direct) {
    Reg value = load_direct(node, false);
    return word_from_c(node.type, c_size(node.type) == 8 ? ir_.launder(value) : value);
  }
  Reg address = evaluate(node.operands[0]) + load.offset;
  const bool calls_reader = unit_.program.word_cast || wants_short_code_ || facts_.is_branchy;
  if (is_word(node.type) && calls_reader && !unit_.frugal) {
    return word_from_c(node.type,
                       ir_.call(word_reader(unit_, c_size(node.type)), {address, node.site}));
  }
  return read_c_value(node, into, [&](Reg to) {
    ir_.rarely(read_memory(ir_, to, c_size(node.type), {address, Memory::by_address}),
               [&] { unit_.lose(node.site, Loss::unreadable); });
  });
}

// Reads up to eight bytes of the context. The verifier allows only aligned loads there, so the
// value may have to be put together from several.
Reg Emitter::context_bits(uint32_t offset, uint32_t size) {
  Reg bits = ir_.number(0);
  for (uint32_t done = 0; done < size;) {
    // A tracepoint's program may not read past the end of the record, so its loads must not be
    // wider than the field. The other contexts consist of whole words.
    uint32_t at = offset + done;
    uint32_t width = 8;
    while (facts_.kind.context == HookContext::record && (at % width != 0 || width > size - done)) {
      width /= 2;
    }
    Reg piece = ir_.load_field(frame_.context(), at - at % width, width);
    if (facts_.kind.context != HookContext::record) piece = ir_.launder(piece);
    uint32_t taken = std::min(width - at % width, size - done);
    if (taken < width) piece = extend(piece >> (8 * uint64_t{at % width}), taken, false);
    bits = bits | piece << (8 * uint64_t{done});
    done += taken;
  }
  return bits;
}

Reg Emitter::emit(const op::Context& context, const Node& node, const Into& into) {
  constexpr uint32_t inline_bytes = 64;
  uint32_t size = c_size(node.type);
  // The verifier refuses direct loads from the first word of a tracepoint's record, where the
  // kernel keeps a pointer of its own.
  bool needs_helper =
      facts_.kind.context == HookContext::record && (context.offset < 8 || size > inline_bytes);
  if (is_word(node.type) && !needs_helper) {
    return word_from_c(node.type, context_bits(context.offset, size));
  }
  return read_c_value(node, into, [&](Reg to) {
    if (needs_helper) {
      read_memory(ir_, to, size, {ir_.launder(frame_.context()) + context.offset});
      return;
    }
    for (uint32_t done = 0; done < size; done += 8) {
      ir_.store(to + done, context_bits(context.offset + done, std::min(size - done, 8U)));
    }
  });
}

Reg Emitter::emit(const op::ContextAddress& /*address*/, const Node& /*node*/,
                  const Into& /*into*/) {
  return ir_.launder(frame_.context());
}

Reg Emitter::emit(const op::HookIndex& /*index*/, const Node& /*node*/, const Into& /*into*/) {
  // The upper half of a uprobe's cookie is its tag.
  return facts_.hook_index() & ir_.number(UINT32_MAX);
}

}  // namespace corescope
