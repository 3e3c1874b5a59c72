// Chooses how to see a function of a program return, without changing what the program does.
//
// The kernel's uretprobe replaces the return address on the stack. Whatever reads that address then
// goes wrong: a C++ exception or a Rust panic aborts the program, and so does Go when it moves a
// stack. A plain uprobe on each return instruction replaces nothing, so that is the rule.
//
// It leaves tail calls, where `f` jumps to `g`, and `g` returns for both:
//
//   1. If `g` is one of a few functions of the C library that never unwind, the kernel's uretprobe
//      goes on the jump. The address is then replaced only while `g` runs.
//   2. Otherwise `g` is probed too. The jump marks the call as one of `f`, and a return of `g`
//      fires only for a marked call. stdlib/user_probes.cs keeps the marks.
//   3. If `g` is unknown, as after a jump through a pointer, only the kernel's uretprobe on `f` can
//      see it return. That is used in a program that leaves its stacks alone. Elsewhere the jump
//      counts as a loss, and a function that has no other way to end is refused.
#pragma once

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
  bool has_marks() const;  // it follows tail calls into their callees
};

// One plan for each function. Tags lack the bits that are the same throughout a function.
std::vector<ReturnPlan> plan_returns(const MachineCode& code, const std::vector<uint64_t>& entries,
                                     const Target& target);

// The kernel's uretprobe, whether it is safe or not.
hook::Breakpoint kernel_return_probe(const MachineCode& code, uint64_t entry);

}  // namespace corescope
