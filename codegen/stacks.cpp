#include "codegen/stacks.h"

#include <algorithm>

#include "frontend/probes/user/probe_tag.h"
#include "frontend/program/stack_walker.h"
#include "frontend/program/unwind_abi.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

// Whether a stack that fills its frames has lost some. It has not if the script asked for so few.
bool wants_more_than_limit(const Node& node, const Program& program) {
  return node.type.count() == limits::stack_frames || node.type.count() > program.stack_frames;
}

// A return probe's stack starts with the caller. The kernel's uretprobe fires there, but most
// return probes are uprobes on the function's return instructions.
Reg is_at_return_instruction(Frame& frame) {
  Reg tag = frame.ir.helper(BPF_FUNC_get_attach_cookie, {frame.context()}) >> 32;
  return (tag & probe_tag::has_returned) == 0;
}

// The frame pointer is then already the caller's, so the kernel's walk is right but for its start.
void start_at_return_address(Frame& frame, Reg to) {
  const auto saved = [&](size_t number) {
    return frame.ir.load_field(frame.context(), 8 * int64_t{pt_regs_order[number]}, 8);
  };
  constexpr SavedRegister link = function_entry_rule.return_address;
  if (link.place == place_register) {
    frame.ir.store(to, saved(std::max<int16_t>(link.where, 0)));
  } else {
    frame.ir.helper(BPF_FUNC_probe_read_user, {to, 8, saved(stack_pointer_register)});
  }
}

bool is_user_return(const HookKind& hook) { return hook.section == hook::Uretprobe::kind.section; }

void ask_kernel_for_stack(Frame& frame, const Node& node, const HookKind& hook,
                          std::optional<Reg> task, Reg to) {
  Unit& unit = frame.unit;
  const bool is_user = !node.calls(Builtin::kernel_frames);
  const uint64_t flags = is_user ? BPF_F_USER_STACK : 0;
  Reg status = frame.ir.helper(task ? BPF_FUNC_get_task_stack : BPF_FUNC_get_stack,
                               {task.value_or(frame.context()), to, node.type.size, flags});
  // A probe inside the kernel has a stack there, but Linux 6.1 gives none in system call events.
  const bool may_be_empty = is_user || task || !hook.has_kernel_stack;
  frame.ir.rarely(signed_less(status, may_be_empty ? 0 : 1),
                  [&] { unit.lose(node.site, Loss::stack_lost); });
  if (is_user && is_user_return(hook)) {
    frame.ir.when(is_at_return_instruction(frame), [&] { start_at_return_address(frame, to); });
  }
  if (wants_more_than_limit(node, unit.program)) {
    frame.ir.rarely(status == 8 * uint64_t{unit.program.stack_frames},
                    [&] { unit.lose(node.site, Loss::stack_cut); });
  }
}

void unwind_user_stack(Frame& frame, const Node& node, const HookKind& hook,
                       std::optional<Reg> task, Reg to) {
  static_assert(limits::stack_frames < walk_slots);
  Unit& unit = frame.unit;
  Ir& ir = frame.ir;
  const uint32_t depth = std::min<uint32_t>(node.type.count(), unit.program.stack_frames);
  Reg walk = frame.scratch(frame.reserve_scratch(walk_bytes));
  ir.store(walk + offsetof(WalkRequest, depth), depth);
  ir.store(walk + offsetof(WalkRequest, marks_full), wants_more_than_limit(node, unit.program));
  ir.store(walk + offsetof(WalkRequest, adds_interpreted), node.calls(Builtin::user_frames));
  ir.store(walk + offsetof(WalkRequest, is_returning),
           is_user_return(hook) ? widen(is_at_return_instruction(frame)) : 0);
  Reg result =
      task ? ir.call(ir.declare_function("walk_stack_of", {"Walk", "task_struct"}), {walk, *task})
           : ir.call(ir.declare_function("walk_own_stack", {"Walk"}), {walk});
  Reg end = extend(result, sizeof(StackEnd), false);
  ir.rarely(end != stack_whole, [&] {
    for (const auto& [cause, loss] :
         {std::pair(stack_full, Loss::stack_cut), std::pair(stack_broken, Loss::stack_incomplete),
          std::pair(stack_in_jit, Loss::stack_in_jit),
          std::pair(stack_table_late, Loss::stack_table_late)}) {
      ir.when(end == cause, [&] { unit.lose(node.site, loss); });
    }
  });
  unit.zero(to, node.type.size);
  Reg bytes = ir.clamp(ir.load(walk + offsetof(WalkRequest, count)) << 3, node.type.size);
  ir.helper(BPF_FUNC_probe_read_kernel, {to, bytes, walk + offsetof(WalkRequest, frames)});
}

}  // namespace

void collect_stack(Frame& frame, const Node& node, const HookKind& hook, std::optional<Reg> task,
                   Reg to) {
  if (uses_walker(node, frame.unit.program.settings)) {
    unwind_user_stack(frame, node, hook, task, to);
  } else {
    ask_kernel_for_stack(frame, node, hook, task, to);
  }
}

bool sleeps_for_stack(const Node& node, const Settings& settings) {
  return uses_walker(node, settings) && !node.operands.empty();
}

std::vector<Library> called_walkers(const Unit& unit) {
  std::vector<Library> walkers;
  for (const auto& [function, object] : {std::pair("walk_own_stack", own_stack_walker()),
                                         std::pair("walk_stack_of", task_stack_walker())}) {
    if (unit.ir.is_used(function)) walkers.push_back({function, for_kernel(object, unit.program)});
  }
  return walkers;
}

}  // namespace corescope
