// What an instruction of x86-64 does to the stack, in the forms with which compilers build a frame
// and take it down. Registers have their DWARF numbers, as in call_frames.h.
#pragma once

#include <cstdint>
#include <string_view>

#include "system/arch/instruction.h"

namespace corescope {

struct StackEffect {
  enum class Kind : uint8_t {
    none,
    push,                 // of `moved`
    pop,                  // into `moved`
    add,                  // rsp += amount
    set_frame_pointer,    // rbp = rsp + amount
    clear_frame_pointer,  // rbp = 0
    use_frame_pointer,    // rsp = rbp + amount
    leave,                // rsp = rbp, and then a pop into rbp
    other,                // rsp gets a value that the instruction does not tell, as in `alloca`
  };

  Kind kind = Kind::none;
  int8_t moved = no_register;
  uint16_t written = 0;  // one bit for each register that it may change
  int32_t amount = 0;
};

// `bytes` are those of the instruction.
StackEffect x86_64_stack_effect(const Instruction& instruction, std::string_view bytes);

}  // namespace corescope
