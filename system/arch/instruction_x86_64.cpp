// The instructions of x86-64, decoded by Zydis.
#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <span>

#include "system/arch/instruction.h"

namespace corescope {
namespace {

Instruction::Flow x86_flow(const ZydisDecodedInstruction& decoded, bool is_direct) {
  using Flow = Instruction::Flow;
  constexpr std::array traps = {ZYDIS_MNEMONIC_UD0, ZYDIS_MNEMONIC_UD1, ZYDIS_MNEMONIC_UD2,
                                ZYDIS_MNEMONIC_HLT, ZYDIS_MNEMONIC_INT3};
  if (std::ranges::count(traps, decoded.mnemonic) != 0) return Flow::traps;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_RET) return Flow::returns;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_CALL) return Flow::call;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_JMP) return is_direct ? Flow::jump : Flow::indirect_jump;
  return is_direct ? Flow::branch : Flow::next;
}

// The kernel refuses a uprobe on a trap, and on an instruction with `lock` or with the prefix of a
// segment other than fs and gs.
bool x86_can_be_probed(const ZydisDecodedInstruction& decoded, Instruction::Flow flow) {
  constexpr std::array<uint8_t, 5> refused = {0xf0, 0x26, 0x2e, 0x36, 0x3e};
  const auto is_refused = [&](const auto& prefix) {
    return std::ranges::count(refused, prefix.value) != 0;
  };
  const bool is_interrupt = flow == Instruction::Flow::traps && decoded.length == 1;
  return !is_interrupt &&
         std::ranges::none_of(std::span(decoded.raw.prefixes, decoded.raw.prefix_count),
                              is_refused);
}

int x86_register(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return Instruction::no_register;
  return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value);
}

std::optional<Instruction> decode_x86_64(std::string_view code, uint64_t address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, operands.data()))) {
    return std::nullopt;
  }
  Instruction result{.address = address, .size = decoded.length};
  bool is_direct = false;
  for (const ZydisDecodedOperand& operand :
       std::span(operands.data(), decoded.operand_count_visible)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand.imm.is_relative) {
      is_direct = true;
      result.target = result.end() + operand.imm.value.u;
    } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      result.is_indexed = operand.mem.index != ZYDIS_REGISTER_NONE;
      if (operand.mem.base == ZYDIS_REGISTER_RIP)
        result.data = result.end() + operand.mem.disp.value;
      if (operand.mem.base == ZYDIS_REGISTER_NONE) result.data = operand.mem.disp.value;
    }
  }
  result.flow = x86_flow(decoded, is_direct);
  if (result.flow == Instruction::Flow::indirect_jump) {
    result.jump_register = x86_register(operands[0]);
  } else if ((operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) {
    result.written_register = x86_register(operands[0]);
  }
  result.adds_registers =
      (decoded.mnemonic == ZYDIS_MNEMONIC_ADD && operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) ||
      (decoded.mnemonic == ZYDIS_MNEMONIC_LEA && result.is_indexed && operands[1].mem.scale == 1);
  result.can_be_probed = x86_can_be_probed(decoded, result.flow);
  return result;
}

// A stub is `jmp *slot(%rip)`. Some linkers put an `endbr64` or a `mov` before it.
std::optional<uint64_t> slot_of_x86_64_stub(std::string_view code, uint64_t address) {
  for (size_t at = 0; const auto instruction = decode_x86_64(code.substr(at), address + at);
       at += instruction->size) {
    if (instruction->flow == Instruction::Flow::indirect_jump) return instruction->data;
    if (instruction->flow != Instruction::Flow::next) break;
  }
  return std::nullopt;
}

}  // namespace

const InstructionSet x86_64_instructions = {decode_x86_64, slot_of_x86_64_stub};

}  // namespace corescope
