// Decodes machine instructions, as far as is needed to follow the flow of control through a
// function and to tell where a probe may be put.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "system/arch/processor.h"

namespace corescope {

// General registers go by the numbers that instructions encode.
constexpr int no_register = -1;

// The arithmetic from which compilers build the jump of a `switch`:
//
//   sum    result = base + (index << shift) + offset, where only `width` bytes of `index` count
//   load   result = the `width` bytes at that address
struct Computation {
  enum class Kind : uint8_t { other, sum, load };

  Kind kind = Kind::other;
  int result = no_register;  // an indirect jump has none: it goes to the result
  int base = no_register;
  int index = no_register;
  uint8_t shift = 0;
  uint8_t width = 8;
  bool is_signed = false;  // how those bytes are extended
  bool offset_is_address = false;
  uint64_t offset = 0;
};

struct Instruction {
  enum class Flow : uint8_t {
    next,           // goes on with the next instruction
    call,           // the same, unless the callee never returns
    jump,           // goes to `target`
    branch,         // goes to `target` or to the next instruction
    indirect_jump,  // goes to the result of `computation`
    returns,
    traps,
  };
  // What becomes of the instruction under a uprobe. The kernel puts a breakpoint in its place, and
  // then either emulates it or runs a copy of it elsewhere, in a single step.
  enum class Probing : uint8_t {
    right,
    wrong,  // some supported kernel refuses it, or changes what it does
    wrong_with_shadow_stack,
  };
  // A probe between an exclusive load and its store makes that store fail, each time it is tried.
  enum class Exclusive : uint8_t { no, load, store };

  uint64_t address = 0;
  uint8_t size = 0;
  Flow flow = Flow::next;
  uint64_t target = 0;
  uint64_t data = 0;  // the constant address that its memory operand starts from, or 0
  Computation computation;
  bool is_retpoline = false;  // it is several instructions, which together have this `flow`

  uint32_t written_registers = 0;  // one bit for each that it may change
  bool has_other_effects = true;   // false if it changes only registers and flags
  bool is_padding = false;         // it does nothing, and may fill the room between functions
  // It goes on to the next, cannot fault, and changes nothing but flags and `written_registers`.
  bool is_plain = false;
  // Under a uprobe the kernel does its work and takes no single step, which costs a quarter.
  bool is_emulated = false;
  // The bytes by which it lowers the stack pointer, if that is known: 8 for a `push`, -8 for a
  // `pop`. A call and its return count as 0.
  std::optional<int64_t> stack_growth;
  Probing probing = Probing::right;
  Exclusive exclusive = Exclusive::no;

  uint64_t end() const { return address + size; }
};

// Each function takes the code that starts at `address`.
struct InstructionSet {
  // Nothing if the bytes are no instruction.
  std::optional<Instruction> (*decode)(std::string_view code, uint64_t address);
  // The slot of the global offset table through which a PLT stub jumps.
  std::optional<uint64_t> (*slot_of_stub)(std::string_view code, uint64_t address);
  // The offset in struct pt_regs of a general register.
  uint32_t (*saved_at)(int number);
};

extern const InstructionSet x86_64_instructions, arm64_instructions;

inline const InstructionSet& native_instructions =
    native_processor.elf_machine == EM_AARCH64 ? arm64_instructions : x86_64_instructions;

constexpr size_t longest_instruction = 15;
constexpr size_t longest_stub = 24;
constexpr size_t longest_retpoline = 48;

}  // namespace corescope
