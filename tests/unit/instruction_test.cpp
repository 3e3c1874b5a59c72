// What no other test reaches on an x86-64 machine: above all the decoder of arm64. The words are
// llvm-mc's.
#include "system/arch/instruction.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "system/binaries/register_values.h"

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

// What GCC makes of a `switch`: a table of signed bytes, which count instructions from a label.
TEST(Arm64Instructions, TableOfASwitch) {
  const std::vector<uint32_t> words = {
      0xb0000001,  // adrp x1, .+0x1000
      0x91004021,  // add x1, x1, #16
      0x38604821,  // ldrb w1, [x1, w0, uxtw]
      0x10000062,  // adr x2, .+12
      0x8b218841,  // add x1, x2, w1, sxtb #2
      0xd61f0020,  // br x1
  };
  FlowGraph graph;
  for (uint64_t at = 0; at < 4 * words.size(); at += 4) {
    graph.instructions[0x5000 + at] =
        arm64_instructions.decode(bytes_of_words(words).substr(at), 0x5000 + at).value();
    if (at > 0) graph.predecessors[0x5000 + at] = {0x5000 + at - 4};
  }
  const RegisterValue entry{.kind = RegisterValue::Kind::entry,
                            .address = 0x5018,
                            .table = 0x6010,
                            .width = 1,
                            .shift = 2,
                            .is_signed = true};
  EXPECT_EQ(results_of(graph, graph.instructions.at(0x5014)), std::set{entry});
}

TEST(Arm64Instructions, WhatTheKernelCannotProbe) {
  for (const uint32_t word : {
           0x58000040U,  // ldr x0, .+8
           0xc85f7c20U,  // ldxr x0, [x1]
           0xc8027c20U,  // stxr w2, x0, [x1]
           0xd4000001U,  // svc #0
           0xd51b4400U,  // msr fpcr, x0
           0xd50323bfU,  // autiasp
           0xd503203fU,  // yield
           0xd65f0bffU,  // retaa
           0x19010440U,  // cpyfp [x0]!, [x1]!, x2!
       }) {
    EXPECT_EQ(arm64_at_1000(word).probing, Instruction::Probing::wrong) << std::hex << word;
  }
  for (const uint32_t word : {
           0xd503233fU,  // paciasp
           0xd503245fU,  // bti c
           0xd503201fU,  // nop
           0xd53bd040U,  // mrs x0, tpidr_el0
           0xa9bf7bfdU,  // stp x29, x30, [sp, #-16]!
           0xd65f03c0U,  // ret
       }) {
    EXPECT_EQ(arm64_at_1000(word).probing, Instruction::Probing::right) << std::hex << word;
  }
}

// A probe on a call is refused only on machines that have shadow stacks, which no guest has.
TEST(X86Instructions, CallsNeedAMachineWithoutShadowStacks) {
  for (const std::string_view code : {"\xe8\x10\x20\x30\x01", "\xff\xd0"}) {
    EXPECT_EQ(x86_64_instructions.decode(code, 1000).value().probing,
              Instruction::Probing::wrong_with_shadow_stack);
  }
}

TEST(Arm64Instructions, SlotOfAStub) {
  // bti c; adrp x16, .+0x21000; ldr x17, [x16, #0x18]
  const std::vector<uint32_t> stub = {0xd503245f, 0xb0000110, 0xf9400e11};
  EXPECT_EQ(arm64_instructions.slot_of_stub(bytes_of_words(stub), 0x5120), 0x26018);
}

}  // namespace
}  // namespace corescope
