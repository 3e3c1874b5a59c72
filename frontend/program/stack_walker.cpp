#include "frontend/program/stack_walker.h"

#include <cstring>

#include "frontend/program/unwind_abi.h"

#include "frontend/program/tree.h"

namespace corescope {

bool uses_walker(const Node& node, const Settings& settings) {
  // The current task's program counter alone needs no unwinding.
  const bool unwinds =
      node.calls(Builtin::user_frames) || (node.calls(Builtin::native_user_frames) &&
                                           (node.type.count() > 1 || !node.operands.empty()));
  return unwinds && settings.unwinder == UnwinderKind::dwarf;
}

bool uses_walker(const Program& program) {
  bool uses = false;
  const auto look = [&](const Node& node) { uses |= uses_walker(node, program.settings); };
  for (const uint32_t handler : handlers_of(program.kernel_entries)) {
    for_each_node(program.handlers[handler].body, look);
  }
  for (const Handoff& service : program.services) for_each_node(service.body, look);
  return uses;
}

std::string for_kernel(std::string_view object, const Program& program) {
  const WordCast cast = program.word_cast.value_or(WordCast{});
  std::string result(object);
  for (const auto& [mark, id] :
       {std::pair(cast_function_mark, cast.function), std::pair(cast_record_mark, cast.record)}) {
    const std::string_view bytes(reinterpret_cast<const char*>(&mark), sizeof mark);
    for (size_t at = 0; (at = object.find(bytes, at)) != std::string::npos; at += sizeof mark) {
      std::memcpy(&result[at], &id, sizeof id);
    }
  }
  return result;
}

}  // namespace corescope
