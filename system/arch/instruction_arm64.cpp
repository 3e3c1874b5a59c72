// The instructions of arm64. Each is one 32-bit word, and a mask recognises the few that matter.
#include <algorithm>
#include <cstring>
#include <utility>

#include "system/arch/instruction.h"

namespace corescope {
namespace {

struct Arm64Word {
  uint32_t bits = 0;

  explicit Arm64Word(std::string_view code) { memcpy(&bits, code.data(), sizeof bits); }
  bool is(uint32_t mask, uint32_t pattern) const { return (bits & mask) == pattern; }
  int field(int low, int width) const {
    return static_cast<int>(bits >> low & ((1U << width) - 1));
  }
  int64_t signed_field(int low, int width) const {
    return static_cast<int32_t>(bits << (32 - low - width)) >> (32 - width);
  }
};

// In most places register 31 means zero, and the stack pointer leads to no table either.
int arm64_register(const Arm64Word& word, int low) {
  return word.field(low, 5) == 31 ? no_register : word.field(low, 5);
}

std::optional<int64_t> arm64_stack_growth(const Arm64Word& word) {
  if (word.is(0xbf8003ff, 0x910003ff)) {  // add or sub sp, sp, #number
    const int64_t bytes = int64_t{word.field(10, 12)} << 12 * word.field(22, 1);
    return word.field(30, 1) != 0 ? bytes : -bytes;
  }
  // ldp and stp of x or d registers, and ldr and str of an x register, that write back to sp.
  if (word.is(0xfe8003e0, 0xa88003e0) || word.is(0xfe8003e0, 0x6c8003e0))
    return -8 * word.signed_field(15, 7);
  if (word.is(0xffa007e0, 0xf80007e0)) return -word.signed_field(12, 9);
  // Register 31 is the stack pointer in the sums and logic that set no flags, and as the base of a
  // load or store, which changes it if it is pre-indexed or post-indexed.
  const bool computes = word.is(0x3f000000, 0x11000000) || word.is(0x3f200000, 0x0b200000) ||
                        (word.is(0x1f800000, 0x12000000) && word.field(29, 2) != 3);
  const bool writes_back = word.is(0x3a800000, 0x28800000) || word.is(0x3b200400, 0x38000400) ||
                           word.is(0xbe800000, 0x0c800000);
  if ((computes && word.field(0, 5) == 31) || (writes_back && word.field(5, 5) == 31))
    return std::nullopt;
  return 0;
}

bool is_literal_load(const Arm64Word& word) { return word.is(0x3b000000, 0x18000000); }
bool is_hint(const Arm64Word& word) { return word.is(0xfffff01f, 0xd503201f); }

// This follows arch/arm64/kernel/probes/decode-insn.c of Linux 6.1 and 6.12. It has what either of
// them refuses, and what one of them would step although the other knows that it must not.
bool arm64_can_be_probed(const Arm64Word& word) {
  if (is_hint(word)) {
    // nop, xpaclri, those that sign a pointer, and bti. Those that check a signature may fault.
    constexpr int steppable[] = {0, 7, 8, 10, 24, 25, 26, 27, 32, 34, 36, 38};
    return std::ranges::binary_search(steppable, word.field(5, 7));
  }
  constexpr std::pair<uint32_t, uint32_t> refused[] = {
      {0x3f800000, 0x08000000},  // exclusive loads and stores
      {0x3b200c00, 0x19000400},  // the three parts of a copy or a fill of memory
      {0xff000000, 0xd4000000},  // svc, brk
      {0xffff0000, 0x00000000},  // udf
      {0xfff8f01f, 0xd500401f},  // msr with a constant
      {0xfff00000, 0xd5100000},  // msr with a register
      {0xffffffe0, 0xd53b4220},  // mrs of DAIF
      {0xfe000800, 0xd6000800},  // br, blr and ret that check a signature
      {0xff000010, 0x54000010},  // bc.cond
  };
  return !is_literal_load(word) && std::ranges::none_of(refused, [&](const auto& form) {
    return word.is(form.first, form.second);
  });
}

Computation arm64_computation(const Arm64Word& word, uint64_t address) {
  using Kind = Computation::Kind;
  const auto small = [](int number) { return static_cast<uint8_t>(number); };
  Computation result{
      .kind = Kind::sum, .result = arm64_register(word, 0), .base = arm64_register(word, 5)};
  if (word.is(0x1f000000, 0x10000000)) {  // adr, adrp
    const int64_t distance = word.signed_field(5, 19) * 4 + word.field(29, 2);
    result.base = no_register;
    result.offset_is_address = true;
    result.offset = word.field(31, 1) != 0 ? (address & ~uint64_t{0xfff}) + distance * 4096
                                           : address + distance;
  } else if (word.is(0xff800000, 0x91000000) && result.base != no_register) {  // add a constant
    result.offset = word.field(10, 12) << (12 * word.field(22, 1));
  } else if (word.is(0xffe00000, 0x8b000000) || word.is(0xffe0ffe0, 0xaa0003e0)) {  // add, mov
    result.index = arm64_register(word, 16);
    result.shift = small(word.field(10, 6));
  } else if (word.is(0xffe00000, 0x8b200000)) {  // add a part of a register
    result.index = arm64_register(word, 16);
    result.shift = small(word.field(10, 3));
    result.width = small(1 << word.field(13, 2));
    result.is_signed = word.field(15, 1) != 0;
  } else if ((word.is(0x3f200c00, 0x38200800) || word.is(0x3f000000, 0x39000000)) &&
             word.field(22, 2) != 0) {  // ldr, at a register's distance or at a constant one
    const int size = word.field(30, 2);
    result.kind = Kind::load;
    result.width = small(1 << size);
    result.is_signed = word.field(23, 1) != 0;
    if (word.field(24, 1) != 0) {
      result.offset = word.field(10, 12) << size;
    } else {
      result.index = arm64_register(word, 16);
      result.shift = small(word.field(12, 1) * size);
    }
  } else {
    return {};
  }
  return result;
}

uint32_t arm64_written_registers(const Arm64Word& word) {
  const auto at = [&](int low) { return 1U << word.field(low, 5); };
  if (word.is(0x1c000000, 0x14000000)) return word.is(0xfff00000, 0xd5300000) ? at(0) : 0;  // mrs
  if (word.is(0x0e000000, 0x0e000000)) {  // of those on vectors: fmov, fcvt, umov and smov
    return word.is(0x5f20fc00, 0x1e200000) || word.is(0xbfe0ec00, 0x0e002c00) ? at(0) : 0;
  }
  if (!word.is(0x0a000000, 0x08000000)) return at(0);
  // What remains are loads and stores.
  const bool is_pair = word.is(0x38000000, 0x28000000);
  const bool writes_back = word.is(0x3a800000, 0x28800000) || word.is(0x3b200400, 0x38000400);
  const bool is_store = is_pair ? word.field(22, 1) == 0
                                : word.is(0x38c00000, 0x38000000) &&
                                      !word.is(0x3b200c00, 0x38200000);  // which is atomic
  const bool loads_general = !is_store && word.field(26, 1) == 0;
  return (writes_back ? at(5) : 0) | (loads_general ? at(0) | (is_pair ? at(10) : 0) : 0) |
         (word.is(0x3f400000, 0x08000000) ? at(16) : 0);  // the status of an exclusive store
}

std::optional<Instruction> decode_arm64(std::string_view code, uint64_t address) {
  using Flow = Instruction::Flow;
  if (code.size() < 4 || address % 4 != 0) return std::nullopt;
  const Arm64Word word(code);
  Instruction result{.address = address,
                     .size = 4,
                     .computation = arm64_computation(word, address),
                     .written_registers = arm64_written_registers(word) & ~(1U << 31),
                     .has_other_effects = !is_literal_load(word) && !is_hint(word),
                     .is_padding = word.bits == 0xd503201f || word.bits == 0,
                     .probing = arm64_can_be_probed(word) ? Instruction::Probing::right
                                                          : Instruction::Probing::wrong};
  const auto goes = [&](Flow flow, int low, int width) {
    result.flow = flow;
    result.target = address + 4 * word.signed_field(low, width);
  };
  if (word.is(0x7c000000, 0x14000000)) {  // b, bl
    goes(word.field(31, 1) != 0 ? Flow::call : Flow::jump, 0, 26);
  } else if (word.is(0xff000000, 0x54000000) || word.is(0x7e000000, 0x34000000)) {  // b.cond, cbz
    goes(Flow::branch, 5, 19);
  } else if (word.is(0x7e000000, 0x36000000)) {  // tbz
    goes(Flow::branch, 5, 14);
  } else if (word.is(0xfe9f0000, 0xd61f0000)) {  // br, blr, ret
    const int operation = word.field(21, 2);
    result.flow = operation == 0   ? Flow::indirect_jump
                  : operation == 1 ? Flow::call
                                   : Flow::returns;
    result.computation = {.kind = Computation::Kind::sum, .index = arm64_register(word, 5)};
  } else if (word.is(0xffe0001f, 0xd4200000) || word.is(0xffff0000, 0)) {  // brk, udf
    result.flow = Flow::traps;
  } else if (is_literal_load(word)) {
    result.data = address + 4 * word.signed_field(5, 19);
  } else if (word.is(0x1f000000, 0x10000000) && word.field(31, 1) == 0) {  // adr
    result.data = result.computation.offset;
  } else if (word.is(0x3f800000, 0x08000000) && !word.is(0x80200000, 0x00200000)) {  // not casp
    result.exclusive =
        word.field(22, 1) != 0 ? Instruction::Exclusive::load : Instruction::Exclusive::store;
  }
  if (result.flow == Flow::call) result.written_registers = 1 | 1U << 30;  // the result, the link
  result.stack_growth = arm64_stack_growth(word);
  return result;
}

// A stub has `adrp x16, page; ldr x17, [x16, offset]`, perhaps after a `bti`.
std::optional<uint64_t> slot_of_arm64_stub(std::string_view code, uint64_t address) {
  for (size_t at = 0; at <= 4 && at + 8 <= code.size(); at += 4) {
    const Arm64Word page(code.substr(at));
    const Arm64Word load(code.substr(at + 4));
    if (!page.is(0x9f00001f, 0x90000010) || !load.is(0xffc003ff, 0xf9400211)) continue;
    const int64_t pages = page.signed_field(5, 19) * 4 + page.field(29, 2);
    return ((address + at) & ~uint64_t{0xfff}) + pages * 4096 + uint64_t{8} * load.field(10, 12);
  }
  return std::nullopt;
}

uint32_t arm64_saved_at(int number) { return 8 * number; }

}  // namespace

const InstructionSet arm64_instructions = {decode_arm64, slot_of_arm64_stub, arm64_saved_at};

}  // namespace corescope
