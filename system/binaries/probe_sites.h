// Decides which instructions may take a uprobe: those that are proved to be instructions, and that
// every supported kernel runs rightly under one.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "system/binaries/machine_code.h"

namespace corescope {

bool can_be_probed(const MachineCode& code, const Instruction& instruction);

// The instruction that holds the byte at `address`, if the flow of control from the entry of its
// function reaches one.
std::optional<Instruction> reached_instruction_around(const MachineCode& code, uint64_t address);

// Where a probe can watch a place whose own instruction may not take one.
struct ProbeSite {
  uint64_t address = 0;
  uint32_t overwritten_registers = 0;  // by the instructions that it has passed over
};

// The first instruction from `address` on that may take a probe. It runs exactly as often as the
// one at `address`, and those before it change nothing but registers. For example, a function that
// starts with `vmovq %xmm0,%rax` is watched at its second instruction.
std::optional<ProbeSite> probe_site_for(const MachineCode& code, uint64_t address);

// An instruction that the kernel emulates, that runs exactly when the one at `address` does, and at
// which memory and `needed_registers` are still the same; or else `address`. For example, a
// function that starts with `endbr64; push %rbx` is watched at the `push`.
uint64_t quickest_site(const MachineCode& code, uint64_t address, uint32_t needed_registers);

// The addresses in `range` at which code that lies outside `own_parts` enters it. Functions in
// assembly share instructions so: glibc's `mempcpy` jumps into the middle of `memmove`.
std::set<uint64_t> entrances_of(const MachineCode& code, const CodeRange& range,
                                const std::vector<CodeRange>& own_parts);

}  // namespace corescope
