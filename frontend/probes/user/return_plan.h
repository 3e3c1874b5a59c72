// Chooses how to see a function of a program return, without changing what the program does.
//
// The kernel's uretprobe replaces the return address on the stack. Whatever reads that address then
// goes wrong: an exception, a signal handler that unwinds, a coroutine, Go when it moves a stack.
// Nothing can prove that a program does none of this. A plain uprobe on each return instruction
// replaces nothing, so that is the rule.
//
// It leaves tail calls, where `f` jumps to `g`, and `g` returns for both:
//
//   1. If `g` is known, it is probed too. The jump marks the call as one of `f`, and a return of
//   `g`
//      fires only for a marked call. stdlib/user_probes.cs keeps the marks.
//   2. If the dynamic loader chooses `g`, all that it is likely to choose is probed. A jump that
//      arrives at none of them counts as a loss.
//   3. If `g` is unknown, as after a jump through a pointer, the jump counts as a loss.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/probes/providers.h"
#include "system/binaries/machine_code.h"

namespace corescope {

struct ReturnPlan {
  std::vector<hook::Breakpoint> breakpoints;  // none if the function never returns
  // Why the breakpoints miss some returns, or all, as the end of a sentence about the function.
  std::string obstacle;

  bool sees_returns() const;
  bool has_marks() const;  // some of its breakpoints also fire for the calls of other functions
};

// One plan for each function. Tags lack the bits that are the same throughout a function.
std::vector<ReturnPlan> plan_returns(const MachineCode& code, const std::vector<uint64_t>& entries,
                                     const ProbeEnvironment& environment);

// The kernel's uretprobe, for --unsafe. Nothing if the entry's instruction can take no probe.
std::optional<hook::Breakpoint> kernel_return_probe(const MachineCode& code, uint64_t entry);

}  // namespace corescope
