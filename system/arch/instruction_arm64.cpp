// The instructions of arm64. Each is one 32-bit word, and a mask recognises the few that matter.
#include <cstring>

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

std::optional<Instruction> decode_arm64(std::string_view code, uint64_t address) {
  using Flow = Instruction::Flow;
  if (code.size() < 4 || address % 4 != 0) return std::nullopt;
  const Arm64Word word(code);
  Instruction result{.address = address, .size = 4};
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
    result.jump_register = word.field(5, 5);
    result.can_be_probed = word.field(11, 1) == 0;  // the forms that authenticate the address
  } else if (word.is(0xffe0001f, 0xd4200000) || word.is(0xffff0000, 0)) {  // brk, udf
    result.flow = Flow::traps;
    result.can_be_probed = false;
  } else if (word.is(0x7f000000, 0x0b000000)) {  // add with a register
    result.written_register = word.field(0, 5);
    result.adds_registers = true;
  } else if (word.is(0xffc00000, 0xf8400000) || word.is(0xffc00000, 0xf9400000)) {  // ldr
    result.written_register = word.field(0, 5);
    result.is_indexed = word.is(0xffe00c00, 0xf8600800);
  } else if (word.is(0xffe0ffe0, 0xaa0003e0)) {  // mov from a register
    result.written_register = word.field(0, 5);
  }
  // Register 31 is the stack pointer in the sums and logic that set no flags, and as the base of a
  // load or store, which changes it if it is pre-indexed or post-indexed.
  const bool computes = word.is(0x3f000000, 0x11000000) || word.is(0x3f200000, 0x0b200000) ||
                        (word.is(0x1f800000, 0x12000000) && word.field(29, 2) != 3);
  const bool writes_back = word.is(0x3a800000, 0x28800000) || word.is(0x3b200400, 0x38000400) ||
                           word.is(0xbe800000, 0x0c800000);
  result.may_move_stack =
      (computes && word.field(0, 5) == 31) || (writes_back && word.field(5, 5) == 31);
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

}  // namespace

const InstructionSet arm64_instructions = {decode_arm64, slot_of_arm64_stub};

}  // namespace corescope
