// The instructions of x86-64, decoded by Zydis.
#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <tuple>

#include "system/arch/instruction.h"

namespace corescope {
namespace {

constexpr int x86_stack_pointer = 4;

struct X86Decoded : ZydisDecodedInstruction {
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  bool is(std::initializer_list<ZydisMnemonic> mnemonics) const {
    return std::ranges::count(mnemonics, mnemonic) != 0;
  }
  bool has_prefix(std::initializer_list<uint8_t> bytes) const {
    return std::ranges::any_of(std::span(raw.prefixes, raw.prefix_count), [&](const auto& prefix) {
      return std::ranges::count(bytes, prefix.value) != 0;
    });
  }
};

std::optional<X86Decoded> run_zydis(std::string_view code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  X86Decoded decoded{};
  const ZyanStatus status =
      ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoded, decoded.operands.data());
  return ZYAN_SUCCESS(status) ? std::optional(decoded) : std::nullopt;
}

Instruction::Flow x86_flow(const X86Decoded& decoded, bool is_direct) {
  using Flow = Instruction::Flow;
  if (decoded.is({ZYDIS_MNEMONIC_UD0, ZYDIS_MNEMONIC_UD1, ZYDIS_MNEMONIC_UD2, ZYDIS_MNEMONIC_HLT,
                  ZYDIS_MNEMONIC_INT3})) {
    return Flow::traps;
  }
  if (decoded.mnemonic == ZYDIS_MNEMONIC_RET) return Flow::returns;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_CALL) return Flow::call;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_JMP) return is_direct ? Flow::jump : Flow::indirect_jump;
  return is_direct ? Flow::branch : Flow::next;
}

// These rules follow arch/x86/kernel/uprobes.c of Linux 6.1 and 6.12, which judges an instruction
// by its first opcode byte. It does so even after a VEX or EVEX prefix, which gives the byte a new
// meaning. So it takes `vmovq %xmm0,%rax` (0x7e) for `jle`, and emulates that in its place.

// Those of port I/O, of interrupts, and of instructions that 64-bit code does not have.
bool is_refused_opcode(uint8_t byte) {
  constexpr uint8_t refused[] = {0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f, 0x27, 0x2f, 0x37,
                                 0x3f, 0x60, 0x61, 0x62, 0x6c, 0x6d, 0x6e, 0x6f, 0x82, 0x9a,
                                 0xcc, 0xcd, 0xce, 0xcf, 0xd4, 0xd5, 0xd6, 0xe4, 0xe5, 0xe6,
                                 0xe7, 0xea, 0xec, 0xed, 0xee, 0xef, 0xf1, 0xf4, 0xfa, 0xfb};
  return std::ranges::binary_search(refused, byte);
}

// Those of jumps, calls, returns, `nop`, `popf` and a move to a segment register.
bool is_special_opcode(uint8_t byte) {
  constexpr uint8_t special[] = {0x8e, 0x90, 0x9d, 0xc2, 0xc3, 0xca, 0xcb, 0xe8, 0xe9, 0xeb, 0xff};
  return (byte & 0xf0) == 0x70 || std::ranges::binary_search(special, byte);
}

bool is_misjudged_by_kernel(const X86Decoded& decoded, bool is_direct) {
  // `lock`, and the segments other than fs and gs; on a jump or a call, the operand size too.
  if (decoded.has_prefix({0xf0, 0x26, 0x2e, 0x36, 0x3e})) return true;
  if (is_direct && decoded.has_prefix({0x66})) return true;
  if (decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ||
      decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
    return is_refused_opcode(decoded.opcode) || is_special_opcode(decoded.opcode);
  }
  if (decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) return true;
  if (decoded.opcode_map != ZYDIS_OPCODE_MAP_DEFAULT) return false;
  // 0x90 with a REX prefix is `xchg %r8,%rax`, which the kernel passes over as a `nop`.
  return is_refused_opcode(decoded.opcode) || decoded.opcode == 0x8e ||
         (decoded.opcode == 0x90 && decoded.mnemonic == ZYDIS_MNEMONIC_XCHG);
}

bool is_changed_by_single_step(const X86Decoded& decoded) {
  // A step ends after each repetition, so the probe would fire for each.
  if ((decoded.attributes &
       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0) {
    return true;
  }
  // Signals are held back during a step, so it must not block. The flags show that it is under way,
  // and it aborts a transaction.
  return decoded.is({ZYDIS_MNEMONIC_SYSCALL, ZYDIS_MNEMONIC_SYSENTER, ZYDIS_MNEMONIC_PUSHF,
                     ZYDIS_MNEMONIC_PUSHFQ, ZYDIS_MNEMONIC_POPF, ZYDIS_MNEMONIC_POPFQ,
                     ZYDIS_MNEMONIC_XBEGIN, ZYDIS_MNEMONIC_XEND});
}

Instruction::Probing x86_probing(const X86Decoded& decoded, const Instruction& instruction) {
  using Probing = Instruction::Probing;
  // Newer kernels turn a probe on a `nop` of five bytes into a call, which overwrites what a leaf
  // function keeps below its stack pointer.
  const bool becomes_call = decoded.mnemonic == ZYDIS_MNEMONIC_NOP && decoded.length == 5;
  if (instruction.flow == Instruction::Flow::traps || becomes_call ||
      is_misjudged_by_kernel(decoded, instruction.target != 0) ||
      is_changed_by_single_step(decoded)) {
    return Probing::wrong;
  }
  // The kernel puts a call's return address right on the stack, but not on the shadow stack.
  return instruction.flow == Instruction::Flow::call ? Probing::wrong_with_shadow_stack
                                                     : Probing::right;
}

int x86_register(ZydisRegister part) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
  const bool is_general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
  return is_general ? whole - ZYDIS_REGISTER_RAX : no_register;
}

// No program is linked below the lowest address that the kernel lets it map.
bool may_be_fixed_address(int64_t number) { return number >= 0x10000; }

// The value of an operand; for one in memory, what `kind` makes of its address.
Computation x86_value(const ZydisDecodedOperand& operand, Computation::Kind kind, uint64_t end) {
  const auto width = static_cast<uint8_t>(operand.size / 8);
  if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    const int source = x86_register(operand.reg.value);
    if (source == no_register) return {};
    return {.kind = Computation::Kind::sum, .index = source, .width = width};
  }
  if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    return {.kind = Computation::Kind::sum,
            .offset_is_address = may_be_fixed_address(operand.imm.value.s),
            .offset = operand.imm.value.u};
  }
  const auto& memory = operand.mem;
  if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || memory.segment == ZYDIS_REGISTER_FS ||
      memory.segment == ZYDIS_REGISTER_GS) {
    return {};
  }
  const bool is_relative = memory.base == ZYDIS_REGISTER_RIP;
  return {.kind = kind,
          .base = x86_register(memory.base),
          .index = x86_register(memory.index),
          .shift = static_cast<uint8_t>(std::countr_zero(std::max<uint8_t>(memory.scale, 1))),
          .width = kind == Computation::Kind::load ? width : uint8_t{8},
          .offset_is_address = is_relative || may_be_fixed_address(memory.disp.value),
          .offset = (is_relative ? end : 0) + memory.disp.value};
}

Computation x86_computation(const X86Decoded& decoded, uint64_t end) {
  using Kind = Computation::Kind;
  const ZydisDecodedOperand& first = decoded.operands[0];
  if (decoded.mnemonic == ZYDIS_MNEMONIC_JMP) return x86_value(first, Kind::load, end);
  if (first.type != ZYDIS_OPERAND_TYPE_REGISTER || first.size < 32) return {};

  const bool extends_sign =
      decoded.is({ZYDIS_MNEMONIC_MOVSX, ZYDIS_MNEMONIC_MOVSXD, ZYDIS_MNEMONIC_CDQE});
  Computation computation;
  if (extends_sign || decoded.is({ZYDIS_MNEMONIC_MOV, ZYDIS_MNEMONIC_MOVZX})) {
    computation = x86_value(decoded.operands[1], Kind::load, end);
  } else if (decoded.mnemonic == ZYDIS_MNEMONIC_LEA) {
    computation = x86_value(decoded.operands[1], Kind::sum, end);
  } else if (decoded.mnemonic == ZYDIS_MNEMONIC_ADD) {
    computation = x86_value(decoded.operands[1], Kind::other, end);
    computation.base = x86_register(first.reg.value);
  }
  computation.result = x86_register(first.reg.value);
  computation.is_signed = extends_sign;
  return computation;
}

std::optional<int64_t> x86_stack_growth(const X86Decoded& decoded, const Instruction& instruction) {
  if ((instruction.written_registers >> x86_stack_pointer & 1) == 0 ||
      instruction.flow != Instruction::Flow::next) {
    return 0;
  }
  const auto& [first, second] = std::tie(decoded.operands[0], decoded.operands[1]);
  const bool names_stack_pointer =
      first.type == ZYDIS_OPERAND_TYPE_REGISTER && first.reg.value == ZYDIS_REGISTER_RSP;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_PUSH) return decoded.operand_width / 8;
  if (!names_stack_pointer && decoded.mnemonic == ZYDIS_MNEMONIC_POP)
    return -decoded.operand_width / 8;
  if (!names_stack_pointer || second.type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return std::nullopt;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_SUB) return second.imm.value.s;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_ADD) return -second.imm.value.s;
  return std::nullopt;
}

void note_x86_effects(const X86Decoded& decoded, Instruction& instruction) {
  instruction.has_other_effects = instruction.flow != Instruction::Flow::next;
  for (const ZydisDecodedOperand& operand :
       std::span(decoded.operands.data(), decoded.operand_count)) {
    if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) continue;
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER || operand.reg.value == ZYDIS_REGISTER_RIP) {
      instruction.has_other_effects = true;
    } else if (const int written = x86_register(operand.reg.value); written != no_register) {
      instruction.written_registers |= 1U << written;
      instruction.has_other_effects |= written == x86_stack_pointer;
    }
  }
  instruction.stack_growth = x86_stack_growth(decoded, instruction);
  if (instruction.flow == Instruction::Flow::call) instruction.written_registers = 1;  // the result
}

bool is_plain_x86(const X86Decoded& decoded) {
  if (decoded.is({ZYDIS_MNEMONIC_ENDBR64, ZYDIS_MNEMONIC_NOP, ZYDIS_MNEMONIC_LEA})) return true;
  // The program's own variables, the stack and the thread's own data can always be read.
  const auto is_safe = [](const ZydisDecodedOperand& operand) {
    return operand.type != ZYDIS_OPERAND_TYPE_MEMORY ||
           (operand.actions == ZYDIS_OPERAND_ACTION_READ &&
            operand.mem.index == ZYDIS_REGISTER_NONE &&
            (operand.mem.base == ZYDIS_REGISTER_RIP || operand.mem.base == ZYDIS_REGISTER_RSP ||
             (operand.mem.base == ZYDIS_REGISTER_NONE &&
              operand.mem.segment == ZYDIS_REGISTER_FS)));
  };
  return decoded.is({ZYDIS_MNEMONIC_MOV, ZYDIS_MNEMONIC_MOVZX, ZYDIS_MNEMONIC_MOVSX,
                     ZYDIS_MNEMONIC_MOVSXD, ZYDIS_MNEMONIC_TEST, ZYDIS_MNEMONIC_CMP,
                     ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_SUB, ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_OR,
                     ZYDIS_MNEMONIC_XOR, ZYDIS_MNEMONIC_SHL, ZYDIS_MNEMONIC_SHR,
                     ZYDIS_MNEMONIC_SAR}) &&
         std::ranges::all_of(std::span(decoded.operands.data(), decoded.operand_count), is_safe);
}

// Linux emulates direct jumps and calls, and the push of a register.
bool is_emulated_x86(const X86Decoded& decoded, bool is_direct) {
  if (decoded.mnemonic == ZYDIS_MNEMONIC_PUSH) return (decoded.opcode & 0xf8) == 0x50;
  const bool is_loop = decoded.opcode >= 0xe0 && decoded.opcode <= 0xe3;
  return is_direct && !is_loop;
}

// A retpoline does the work of `ret` or of `jmp *%rax` in a way that the processor cannot predict:
//
//       call 2f                             call 2f
//   1:  pause; lfence; jmp 1b           1:  pause; lfence; jmp 1b
//   2:  lea 8(%rsp),%rsp; ret           2:  mov %rax,(%rsp); ret
void recognise_retpoline(std::string_view code, Instruction& call) {
  const uint64_t distance = call.target - call.address;
  if (distance >= std::min(code.size(), longest_retpoline) ||
      !code.substr(call.size).starts_with("\xf3\x90\x0f\xae\xe8")) {
    return;
  }
  const std::optional<X86Decoded> first = run_zydis(code.substr(distance));
  if (!first || !code.substr(distance + first->length).starts_with('\xc3')) return;
  const auto& [to, from] = std::tie(first->operands[0], first->operands[1]);
  if (first->mnemonic == ZYDIS_MNEMONIC_MOV && to.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    call.flow = Instruction::Flow::indirect_jump;
    call.computation = x86_value(from, Computation::Kind::other, 0);
  } else if (first->mnemonic == ZYDIS_MNEMONIC_LEA && to.reg.value == ZYDIS_REGISTER_RSP) {
    call.flow = Instruction::Flow::returns;
  } else {
    return;
  }
  call.target = 0;
  call.is_retpoline = true;
  call.size = distance + first->length + 1;
  call.probing = Instruction::Probing::right;  // such code cannot run with a shadow stack at all
}

std::optional<Instruction> decode_x86_64(std::string_view code, uint64_t address) {
  const std::optional<X86Decoded> decoded = run_zydis(code);
  if (!decoded) return std::nullopt;
  Instruction result{.address = address, .size = decoded->length};
  bool is_direct = false;
  for (const ZydisDecodedOperand& operand :
       std::span(decoded->operands.data(), decoded->operand_count_visible)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand.imm.is_relative) {
      is_direct = true;
      result.target = result.end() + operand.imm.value.u;
    } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      if (operand.mem.base == ZYDIS_REGISTER_RIP)
        result.data = result.end() + operand.mem.disp.value;
      if (operand.mem.base == ZYDIS_REGISTER_NONE) result.data = operand.mem.disp.value;
    }
  }
  result.flow = x86_flow(*decoded, is_direct);
  if (!is_direct) result.computation = x86_computation(*decoded, result.end());
  note_x86_effects(*decoded, result);
  result.is_padding = decoded->is({ZYDIS_MNEMONIC_NOP, ZYDIS_MNEMONIC_INT3});
  result.is_plain = is_plain_x86(*decoded);
  result.is_emulated = is_emulated_x86(*decoded, is_direct);
  result.probing = x86_probing(*decoded, result);
  if (result.flow == Instruction::Flow::call && is_direct) recognise_retpoline(code, result);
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

uint32_t x86_64_saved_at(int number) {
  // The words of struct pt_regs that hold rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, and r8 to r15.
  constexpr std::array<uint32_t, 16> words = {10, 11, 12, 5, 19, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0};
  return 8 * words.at(number);
}

}  // namespace

const InstructionSet x86_64_instructions = {decode_x86_64, slot_of_x86_64_stub, x86_64_saved_at};

}  // namespace corescope
