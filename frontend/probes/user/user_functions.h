// What a uprobe or a uretprobe can read: arguments, local variables, the result and the registers.
// Names and types come from DWARF, which is read only if the script uses them.
#pragma once

#include "frontend/probes/provider.h"
#include "system/binaries/dwarf.h"

namespace corescope {

// Notes a point that has a hook, so that the DWARF of all such points is read in one go.
void expect_questions_about(const std::string& path, uint64_t address, FunctionPoint point);

// These are ready to be a Provider's members.
std::optional<Arguments> user_arguments(const Hook& hook, const ProbeEnvironment& environment);
Node user_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment);
Node go_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment);
Node clone_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment);
Node user_result(const Hook& hook, const ProbeEnvironment& environment);
std::optional<Node> register_at_entry(const Hook& hook, uint32_t offset);
// A uretprobe shows the registers as the caller will see them, wherever it really fires.
std::optional<Node> register_after_return(const Hook& hook, uint32_t offset);

// The tag of the instruction that fired; see probe_tag.h.
Node fired_tag();
// The stack pointer of the caller, at a function's entry or at its return.
Node caller_stack(const Hook& hook);
// The pointer to the current goroutine, in a function of Go's.
Node current_goroutine();
// Its id. Throws unless the hook is in a Go program.
Node goroutine_id(const Hook& hook);

}  // namespace corescope
