// The registers of this architecture, as they lie in the `struct pt_regs` that is the context of
// kprobes and uprobes, and the start of that of perf events. All values are untyped 64-bit words.
#pragma once

#include "frontend/probes/provider.h"
#include "system/arch/processor.h"

namespace corescope {

// Where the C calling convention has an integer argument at a function's entry: in a register, or
// past those, on the stack.
Node call_argument(uint32_t index);
Node call_result();

// A Provider whose context is the registers can use these as its functions.
Node register_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment);
Node register_context(const Hook& hook, const ProbeEnvironment& environment);

}  // namespace corescope
