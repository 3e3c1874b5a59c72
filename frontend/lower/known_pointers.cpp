// Memory is normally read by a helper, which survives a bad address but costs a call. The verifier
// knows the types of a few pointers, namely `curtask` and the arguments of some kinds of hook, and
// it lets a program read their fields with plain loads.
#include <linux/btf.h>

#include <algorithm>
#include <map>

#include "frontend/lower/lower.h"
#include "frontend/types/btf_types.h"
#include "system/binaries/btf_index.h"

namespace corescope {
namespace {

class KnownPointers {
 public:
  void mark_direct_loads(Node& body, const HookKind& kind) {
    for_each_node(body, [&](Node& node) {
      auto* load = std::get_if<op::Load>(&node.operation);
      if (load == nullptr || load->direct || !is_known(node.operands[0], kind)) return;
      load->direct = is_whole_field(node.operands[0].type.element(), load->offset, node.type);
    });
  }

 private:
  static bool is_known(const Node& pointer, const HookKind& kind) {
    if (!pointer.type.is(Kind::pointer) || pointer.type.element().btf_id == 0) return false;
    // A signal's events pass 0 or 1 in place of this pointer, so the verifier takes it for a
    // number.
    if (pointer.type.element().name() == "struct kernel_siginfo") return false;
    return pointer.calls(Builtin::curtask) ||
           (pointer.as<op::Context>() != nullptr && kind.trusts_pointers);
  }

  // The verifier checks a load against the first field that it finds at the offset. So of the
  // members of a union, only the first can be read in this way.
  bool is_whole_field(const Type& record, int64_t offset, const Type& type) {
    const auto [entry, is_new] = fields_.try_emplace({record.details->types.get(), record.btf_id});
    if (is_new) entry->second = fields_of(record);
    const auto field = std::ranges::find_if(entry->second, [&](const Field& one) {
      return one.bit_offset / 8 + one.type.size > offset;
    });
    if (field != entry->second.end() && field->type.is(Kind::record)) {
      return is_whole_field(field->type, offset - field->bit_offset / 8, type);
    }
    const bool is_name = type.is(Kind::array) && type.size == 16 && type.element().size == 1 &&
                         offset % 8 == 0;  // as `comm`
    return field != entry->second.end() && field->bit_offset == 8 * offset &&
           field->bit_size == 0 && (type.is_scalar() || is_name) && field->type == type;
  }

  std::map<std::pair<const btf*, uint32_t>, std::vector<Field>> fields_;
};

// With these, `pid`, `tid` and `comm` are plain loads too. Timers fire too rarely for that to be
// worth reading the kernel's types.
std::optional<TaskFields> find_task_fields(const Program& program, Kernel& kernel) {
  const auto is_frequent = [](const Entry& entry) { return !entry.kind().interrupts; };
  if (std::ranges::none_of(program.kernel_entries, is_frequent)) return std::nullopt;
  const std::shared_ptr<btf> types = kernel.types("");
  const std::optional<Type> task =
      types ? find_btf_type(types, "struct task_struct") : std::nullopt;
  if (!task) return std::nullopt;
  const auto offset = [&](const char* name) {
    return find_field(*task, name).value().bit_offset / 8;
  };
  return TaskFields{offset("pid"), offset("tgid"), offset("comm")};
}

// Linux has had this function since 6.2.
std::optional<WordCast> find_word_cast(const std::shared_ptr<btf>& types) {
  const WordCast cast{find_btf_id(types, "bpf_rdonly_cast", BTF_KIND_FUNC),
                      find_btf_id(types, "__kernel_timespec", BTF_KIND_STRUCT)};
  return cast.function != 0 && cast.record != 0 ? std::optional(cast) : std::nullopt;
}

// Some helpers take only a pointer that the verifier knows.
void check_pointer_helpers(const Node& body) {
  for_each_node(body, [](const Node& node) {
    if (!node.calls(Builtin::pointer_helper)) return;
    const Node& pointer = node.operands[1];
    const auto* load = pointer.as<op::Load>();
    if (pointer.as<op::ContextAddress>() != nullptr || is_repeatable(pointer) ||
        (load != nullptr && load->direct)) {
      return;
    }
    throw Error(node.span, "the kernel cannot verify that this pointer is what it claims to be",
                "pass an argument from `args` as it is, or one of its fields");
  });
}

}  // namespace

void use_known_pointers(Program& program, Kernel& kernel) {
  if (program.settings.fast_paths) {
    program.task_fields = find_task_fields(program, kernel);
    if (program.task_fields && kernel.has_jit())
      program.word_cast = find_word_cast(kernel.types(""));
    // A handler that several kinds of hook share reads no context, so any of the kinds will do.
    std::map<uint32_t, const HookKind*> kinds;
    for (const Entry& entry : program.kernel_entries) {
      for (const Case& one : entry.cases) {
        for (const uint32_t handler : one.handlers) kinds[handler] = &entry.kind();
      }
    }
    KnownPointers pointers;
    for (const auto& [handler, kind] : kinds) {
      pointers.mark_direct_loads(program.handlers[handler].body, *kind);
    }
  }
  for (const Handler& handler : program.handlers) check_pointer_helpers(handler.body);
}

}  // namespace corescope
