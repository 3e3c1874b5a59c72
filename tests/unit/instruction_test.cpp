// The decoder of arm64, which no other test reaches on an x86-64 machine. The words are llvm-mc's.
#include "system/arch/instruction.h"

#include <gtest/gtest.h>

#include <vector>

namespace corescope {
namespace {

std::string_view bytes_of_words(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

Instruction arm64_at_1000(uint32_t word) {
  return arm64_instructions.decode(bytes_of_words({word}), 1000).value();
}

TEST(Arm64Instructions, FlowAndTarget) {
  using Flow = Instruction::Flow;
  const struct {
    uint32_t word;
    Flow flow;
    uint64_t target;
  } cases[] = {
      {0x14000004, Flow::jump, 1016},        // b .+16
      {0x97fffffe, Flow::call, 992},         // bl .-8
      {0x54ffffe1, Flow::branch, 996},       // b.ne .-4
      {0xb4000043, Flow::branch, 1008},      // cbz x3, .+8
      {0x37180061, Flow::branch, 1012},      // tbnz w1, #3, .+12
      {0xd61f0220, Flow::indirect_jump, 0},  // br x17
      {0xd63f0040, Flow::call, 0},           // blr x2
      {0xd65f03c0, Flow::returns, 0},        // ret
      {0xd65f0bff, Flow::returns, 0},        // retaa
      {0xd4200020, Flow::traps, 0},          // brk #1
      {0xd503245f, Flow::next, 0},           // bti c
  };
  for (const auto& [word, flow, target] : cases) {
    EXPECT_EQ(arm64_at_1000(word).flow, flow) << std::hex << word;
    EXPECT_EQ(arm64_at_1000(word).target, target) << std::hex << word;
  }
}

TEST(Arm64Instructions, PartsOfASwitch) {
  EXPECT_EQ(arm64_at_1000(0xd61f0220).jump_register, 17);
  const Instruction sum = arm64_at_1000(0x8b218841);  // add x1, x2, w1, sxtb #2
  EXPECT_TRUE(sum.adds_registers);
  EXPECT_EQ(sum.written_register, 1);
  EXPECT_TRUE(arm64_at_1000(0xf860783b).is_indexed);  // ldr x27, [x1, x0, lsl #3]
}

TEST(Arm64Instructions, SlotOfAStub) {
  // bti c; adrp x16, .+0x21000; ldr x17, [x16, #0x18]
  const std::vector<uint32_t> stub = {0xd503245f, 0xb0000110, 0xf9400e11};
  EXPECT_EQ(arm64_instructions.slot_of_stub(bytes_of_words(stub), 0x5120), 0x26018);
}

}  // namespace
}  // namespace corescope
