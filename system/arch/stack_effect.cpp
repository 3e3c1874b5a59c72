#include "system/arch/stack_effect.h"

#include <array>

namespace corescope {
namespace {

// The numbers with which instructions name registers, and the DWARF number for each.
constexpr int encoded_rsp = 4;
constexpr int encoded_rbp = 5;
constexpr std::array<int8_t, 16> dwarf_numbers{0, 2, 1,  3,  7,  6,  4,  5,
                                               8, 9, 10, 11, 12, 13, 14, 15};

// Of a `mov`, `lea` or `add` that gives `result` the value of one register plus a constant, that
// register.
int source_of_sum(const Computation& sum, int result) {
  if (sum.kind != Computation::Kind::sum || sum.result != result || sum.width != 8 ||
      sum.shift != 0 || (sum.base != no_register && sum.index != no_register)) {
    return no_register;
  }
  return sum.base != no_register ? sum.base : sum.index;
}

StackEffect effect_on_stack(const Instruction& instruction, std::string_view bytes) {
  using Kind = StackEffect::Kind;
  const auto offset = static_cast<int32_t>(instruction.computation.offset);
  if (source_of_sum(instruction.computation, encoded_rbp) == encoded_rsp) {
    return {.kind = Kind::set_frame_pointer, .amount = offset};
  }
  if (bytes.ends_with("\x31\xed") && instruction.written_registers == 1U << encoded_rbp &&
      bytes.size() <= 3) {
    return {.kind = Kind::clear_frame_pointer};  // xor %ebp,%ebp
  }
  if ((instruction.written_registers >> encoded_rsp & 1) == 0) return {};

  const int source = source_of_sum(instruction.computation, encoded_rsp);
  if (source == encoded_rsp) return {.kind = Kind::add, .amount = offset};
  if (source == encoded_rbp) return {.kind = Kind::use_frame_pointer, .amount = offset};
  if (bytes == "\xc9") return {.kind = Kind::leave};
  if (!instruction.stack_growth) return {.kind = Kind::other};

  // The opcode of `push` and `pop` holds the register's number, and a REX prefix its highest bit.
  const uint8_t opcode = bytes.back();
  const bool has_prefix = bytes.size() == 2 && (bytes[0] & 0xf0) == 0x40;
  if ((opcode & 0xf0) == 0x50 && (bytes.size() == 1 || has_prefix)) {
    return {.kind = opcode < 0x58 ? Kind::push : Kind::pop,
            .moved = dwarf_numbers[(has_prefix ? (bytes[0] & 1) << 3 : 0) | (opcode & 7)]};
  }
  return {.kind = Kind::add, .amount = static_cast<int32_t>(-*instruction.stack_growth)};
}

}  // namespace

StackEffect x86_64_stack_effect(const Instruction& instruction, std::string_view bytes) {
  StackEffect effect;
  if (instruction.flow == Instruction::Flow::next) effect = effect_on_stack(instruction, bytes);
  for (size_t number = 0; number < dwarf_numbers.size(); ++number) {
    effect.written |= (instruction.written_registers >> number & 1) << dwarf_numbers[number];
  }
  return effect;
}

}  // namespace corescope
