// Short values are handled by straight-line code, one 8-byte word at a time. Longer ones go through
// a kernel helper or a bpf_loop callback, which keeps the program small enough for the verifier.
#include "codegen/bytes.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

constexpr uint32_t unrolled_bytes = 64;

Reg call_reader(Ir& ir, uint32_t kernel_helper, uint32_t user_helper, Reg to, Reg size,
                const Origin& origin) {
  auto in_kernel = [&] { return ir.helper(kernel_helper, {to, size, origin.address}); };
  auto in_process = [&] { return ir.helper(user_helper, {to, size, origin.address}); };
  if (origin.memory == Memory::kernel) return in_kernel();
  return ir.choose(signed_less(origin.address, ir.number(0)), in_kernel, in_process);
}

void write_text(Ir& ir, Reg to, std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) ir.store(to + i, static_cast<uint8_t>(text[i]), 1);
}

// Copies the first `kept` bytes of `from` to `to`, and fills the rest of its `size` bytes with
// zeros.
void copy_front(Unit& unit, Reg to, uint32_t size, Reg from, uint32_t kept) {
  uint32_t whole = kept & ~7U;
  unit.copy(to, from, whole);
  if (whole < kept) unit.ir.store(to + whole, extend(unit.ir.load(from + whole), kept % 8, false));
  unit.zero(to + whole_words(kept), size - whole_words(kept));
}

// Like copy_front, but also zeroes everything after the first NUL: "ab\0cd" becomes "ab\0\0\0".
//
// In frequent code, a short string is done without branches, since each branch is one more path for
// the verifier. In each word, `nuls` has the top bit of the first zero byte set, and `in_text`
// masks the bytes before that one. Once a word has held a NUL, the mask stays 0 for the words that
// follow.
void copy_text(Frame& frame, Reg to, uint32_t size, Reg from, uint32_t kept) {
  Unit& unit = frame.unit;
  Ir& ir = unit.ir;
  if (kept > unrolled_bytes / 2 || !frame.is_frequent) {
    unit.zero(to, size);
    ir.helper(BPF_FUNC_probe_read_kernel_str, {to, kept + 1, from});
    return;
  }
  constexpr uint64_t ones = 0x0101010101010101;
  Reg in_text = ir.number(~uint64_t{0});
  for (uint32_t offset = 0; offset < kept; offset += 8) {
    Reg word = extend(ir.load(from + offset), kept - offset, false);
    Reg nuls = (word - ones) & (word ^ ~uint64_t{0}) & (ones << 7);  // right up to the first NUL
    in_text = in_text & (((nuls & (0 - nuls)) >> 7) - 1);
    ir.store(to + offset, word & in_text);
    in_text = signed_shift(in_text, 63);
  }
  unit.zero(to + whole_words(kept), size - whole_words(kept));
}

// Defines the bpf_loop callback that compares one pair of words. Its environment is four words: the
// two addresses, and then the last two words that were compared. The loop stops at the first words
// that differ, or at the end of a string.
Reg comparison_step(Unit& unit, uint32_t size, bool is_string) {
  Ir& ir = unit.ir;
  Signature signature{.name = fmt::format("compare_{}_{}", is_string ? "text" : "bytes", size),
                      .parameters = {Signature::integer, Signature::integer}};
  return unit.function(signature, [&](const std::vector<Reg>& arguments) {
    Reg offset = ir.clamp(extend(arguments[0], 4, false), size / 8 - 1) << 3;
    Reg environment = arguments[1];
    Reg left = ir.load(ir.load_pointer(environment) + offset);
    Reg right = ir.load(ir.load_pointer(environment + 8) + offset);
    ir.store(environment + 16, left);
    ir.store(environment + 24, right);
    ir.when(left != right, [&] { ir.finish(1); });
    if (is_string) ir.when(left == 0, [&] { ir.finish(1); });
    return 0;
  });
}

[[noreturn]] void refuse_float(Ir& ir) {
  throw Error(ir.place(), "a probe in the kernel cannot compute with floats",
              "use them in the arguments of printf, or in `begin`, `end` or `interval`");
}

}  // namespace

Reg read_memory(Ir& ir, Reg to, Reg size, const Origin& origin) {
  return call_reader(ir, BPF_FUNC_probe_read_kernel, BPF_FUNC_probe_read_user, to, size, origin) !=
         0;
}

Reg read_bytes(Ir& ir, Reg to, Reg size, Reg address, bool is_string) {
  const Origin origin = {address, Memory::by_address};
  if (!is_string) return size | (0 - widen(read_memory(ir, to, size, origin)));
  return call_reader(ir, BPF_FUNC_probe_read_kernel_str, BPF_FUNC_probe_read_user_str, to, size,
                     origin);
}

void read_string(Frame& frame, Reg to, const Type& type, const Origin& origin, Reg site,
                 uint32_t most) {
  Unit& unit = frame.unit;
  Ir& ir = frame.ir;
  uint32_t room = std::min(type.size - 1, most);
  unit.zero(to, layout_size(type));
  Block done = ir.block();
  if (origin.memory == Memory::by_address) ir.jump_if(origin.address == ir.number(0), done);
  Reg size = origin.length ? ir.clamp(*origin.length, room) + 1 : room + 1;
  Reg read = call_reader(ir, BPF_FUNC_probe_read_kernel_str, BPF_FUNC_probe_read_user_str, to, size,
                         origin);
  ir.rarely(room <= read - 1, [&] {  // the read failed, or filled all the room
    ir.when(signed_less(read, 0), [&] {
      write_text(ir, to, unreadable_mark.substr(0, room));
      unit.lose(site, Loss::unreadable);
      ir.jump(done);
    });
    ir.jump_if(read == 0, done);  // some kernels return 0, not 1, for an empty user string
    if (origin.length) ir.jump_if(*origin.length <= ir.number(room), done);
    // The helper returns the same length for a string that just fits and for one that it had to
    // cut. The next byte tells them apart.
    Frame::Mark mark(frame);
    Reg next = frame.word(0);
    read_memory(ir, next, 1, {ir.launder(origin.address) + room, origin.memory});
    ir.jump_if(ir.load(next) == 0, done);
    std::string_view cut_mark =
        std::string_view(unit.program.settings.cut_mark).substr(0, type.size - 1);
    write_text(ir, to + std::min<size_t>(room, type.size - 1 - cut_mark.size()), cut_mark);
    unit.lose(site, Loss::string_cut);
  });
  ir.resume(done);
}

void read_buffer(Frame& frame, Reg to, const Type& type, const Origin& origin, Reg site) {
  Unit& unit = frame.unit;
  Ir& ir = frame.ir;
  unit.zero(to, layout_size(type));
  ir.rarely(ir.number(type.size) < *origin.length, [&] { unit.lose(site, Loss::string_cut); });
  if (type.size == 0) return;
  Reg length = ir.clamp(*origin.length, type.size);
  ir.store(to, length);
  ir.rarely(read_memory(ir, to + 8, length, origin), [&] {
    ir.store(to, 0);
    ir.when(length != 0, [&] { unit.lose(site, Loss::unreadable); });
  });
}

Reg load_value(Ir& ir, const Type& type, Reg address) {
  return is_word(type) ? ir.load(address) : address;
}

void store_value(Unit& unit, const Type& type, Reg to, Reg value) {
  if (is_word(type)) {
    unit.ir.store(to, value);
  } else if (!to.is_same(value)) {
    unit.copy(to, value, layout_size(type));
  }
}

Reg word_from_c(const Type& type, Reg bits) {
  if (type.is(Kind::boolean)) return widen((bits & 0xff) != 0);
  if (type.is(Kind::floating) && type.size != 8) refuse_float(*bits.ir);
  return type.is(Kind::integer) ? extend(bits, type.size, type.is_signed) : bits;
}

Reg convert_to_word(Ir& ir, const Type& from, const Type& to, Reg value) {
  if (from.is(Kind::floating) != to.is(Kind::floating)) refuse_float(ir);
  if (!is_word(from)) value = ir.load(value);
  if (to.is(Kind::boolean)) return widen(value != 0);
  bool always_fits =
      from.is(Kind::integer) && from.size < to.size && (to.is_signed || !from.is_signed);
  return always_fits || from.is(Kind::boolean) ? value : word_from_c(to, value);
}

void convert_into(Frame& frame, const Type& from, const Type& to, Reg value, Reg address) {
  Unit& unit = frame.unit;
  Ir& ir = frame.ir;
  uint32_t size = layout_size(to);
  if (is_word(to)) {
    ir.store(address, convert_to_word(ir, from, to, value));
  } else if (is_word(from)) {
    unit.zero(address, size);
    ir.store(address, extend(value, to.size, false));
  } else if (to.is(Kind::tuple)) {
    uint32_t from_offset = 0;
    uint32_t to_offset = 0;
    for (size_t i = 0; i < to.elements().size(); ++i) {
      const Type& element = from.elements()[i];
      convert_into(frame, element, to.elements()[i], load_value(ir, element, value + from_offset),
                   address + to_offset);
      from_offset += layout_size(element);
      to_offset += layout_size(to.elements()[i]);
    }
  } else if (to.is(Kind::aggregation)) {
    unit.copy(address, value, size);
  } else {
    uint32_t to_start = to.is(Kind::buffer) ? 8 : 0;
    uint32_t from_start = from.is(Kind::buffer) ? 8 : 0;
    uint32_t kept = std::min(from.size, to.size);
    if (to.is(Kind::buffer)) ir.store(address, from_start ? ir.clamp(ir.load(value), kept) : kept);
    if (to.is(Kind::string) && !(from.is(Kind::string) && from.size <= to.size)) {
      copy_text(frame, address, size, value + from_start, std::min(from.size, to.size - 1));
    } else {
      copy_front(unit, address + to_start, size - to_start, value + from_start, kept);
    }
  }
}

std::pair<Reg, Reg> compare_bytes(Frame& frame, Reg left, Reg right, uint32_t size, bool is_string,
                                  bool is_ordered) {
  Ir& ir = frame.ir;
  if (size <= unrolled_bytes && !is_ordered) {
    Reg difference = ir.number(0);
    for (uint32_t offset = 0; offset < size; offset += 8) {
      difference = difference | (ir.load(left + offset) ^ ir.load(right + offset));
    }
    return {difference, ir.number(0)};
  }
  Frame::Mark mark(frame);
  if (size > 8) {
    Reg environment = frame.stack(32);
    ir.store(environment, left);
    ir.store(environment + 8, right);
    // If the results started as constants, the verifier would treat a loop that runs zero times as
    // a separate path, and check the rest of the program again for it.
    ir.store(environment + 16, ir.load(left));
    ir.store(environment + 24, ir.load(right));
    ir.helper(BPF_FUNC_loop,
              {size / 8, comparison_step(frame.unit, size, is_string), environment, 0});
    left = environment + 16;
    right = environment + 24;
  }
  // A string's first byte must count most, but a little-endian load makes it the lowest.
  return {ir.swap_bytes(ir.load(left)), ir.swap_bytes(ir.load(right))};
}

}  // namespace corescope
