#include "frontend/program/stack_walker.h"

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

}  // namespace corescope
