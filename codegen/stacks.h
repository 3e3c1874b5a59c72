// `kstack` and `ustack`. The kernel walks its own stacks. User stacks are unwound by the walker in
// runtime/unwind/walker, which is linked into the object only if a probe calls it.
#pragma once

#include <optional>

#include "codegen/frame.h"
#include "codegen/library.h"

namespace corescope {

// Fills the array at `to` for a node that calls Builtin::kernel_frames or Builtin::user_frames.
// `task` is the node's operand, if it has one, as a pointer that the verifier knows.
void collect_stack(Frame& frame, const Node& node, const HookKind& hook, std::optional<Reg> task,
                   Reg to);

// Whether the node reads another task's memory, which only a program that may sleep can do.
bool sleeps_for_stack(const Node& node, const Settings& settings);

// The variants of the walker that must be linked in. Call it once all programs are defined.
std::vector<Library> called_walkers(const Unit& unit);

}  // namespace corescope
