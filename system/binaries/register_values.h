// Works out what a register holds at an instruction, far enough to tell where an indirect jump
// goes. It walks back to the instructions that wrote the register, and from those to their
// operands:
//
//   lea    table(%rip), %rdx      the address `table`
//   movslq (%rdx,%rdi,4), %rax    an entry of `table`, of 4 bytes
//   add    %rdx, %rax             that entry plus `table`
//   jmp    *%rax
#pragma once

#include <compare>
#include <map>
#include <set>
#include <vector>

#include "system/arch/instruction.h"

namespace corescope {

// The instructions of a function that have been reached, and the ways that lead to each.
struct FlowGraph {
  std::map<uint64_t, Instruction> instructions;
  std::map<uint64_t, std::vector<uint64_t>> predecessors;
};

struct RegisterValue {
  enum class Kind : uint8_t {
    unknown,
    address,       // `address`
    near_address,  // `address` plus an unknown number
    pointer,       // what is stored at `address`
    entry,         // `address` plus an entry of `table`, shifted left
  };

  Kind kind = Kind::unknown;
  uint64_t address = 0;
  uint64_t table = 0;
  uint8_t width = 0, shift = 0;
  bool is_signed = false;

  auto operator<=>(const RegisterValue&) const = default;
};

// The results that an instruction's computation can have, by the different ways that lead to it.
std::set<RegisterValue> results_of(const FlowGraph& graph, const Instruction& instruction);

}  // namespace corescope
