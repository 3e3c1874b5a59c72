// Decodes machine instructions, as far as is needed to follow the flow of control through a
// function and to tell where a probe may be put.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "system/arch/processor.h"

namespace corescope {

struct Instruction {
  enum class Flow : uint8_t {
    next,           // goes on with the next instruction
    call,           // the same, unless the callee never returns
    jump,           // goes to `target`
    branch,         // goes to `target` or to the next instruction
    indirect_jump,  // goes to an address that is in `jump_register` or in memory
    returns,
    traps,
  };
  static constexpr int no_register = -1;

  uint64_t address = 0;
  uint8_t size = 0;
  Flow flow = Flow::next;
  uint64_t target = 0;
  uint64_t data = 0;  // the constant address that its memory operand starts from, or 0

  // These recognise the jump of a `switch`, whose destination comes from a table.
  int jump_register = no_register;
  int written_register = no_register;
  bool adds_registers = false;  // it writes the sum of two registers
  bool is_indexed = false;      // its memory operand has an index register

  bool may_move_stack = true;  // false if it is known to leave the stack pointer alone
  bool can_be_probed = true;   // the kernel can run it out of line, or emulate it

  uint64_t end() const { return address + size; }
};

// Each takes the code that starts at `address`.
struct InstructionSet {
  // Nothing if the bytes are no instruction.
  std::optional<Instruction> (*decode)(std::string_view code, uint64_t address);
  // The slot of the global offset table through which a PLT stub jumps.
  std::optional<uint64_t> (*slot_of_stub)(std::string_view code, uint64_t address);
};

extern const InstructionSet x86_64_instructions, arm64_instructions;

inline const InstructionSet& native_instructions =
    native_processor.elf_machine == EM_AARCH64 ? arm64_instructions : x86_64_instructions;

constexpr size_t longest_instruction = 15;
constexpr size_t longest_stub = 24;

}  // namespace corescope
