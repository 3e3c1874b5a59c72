// One BPF program serves many uprobes, and learns from the upper half of its attach cookie what the
// instruction that fired means to it. That half is the tag. One instruction can have several
// meanings: a callee may consist of nothing but a jump. stdlib/user_probes.cs asks for them by
// name.
#pragma once

#include <cstdint>

namespace corescope::probe_tag {

// The probed function's own instructions.
constexpr uint32_t own_return = 1 << 0;
constexpr uint32_t own_tail_call = 1 << 1;  // it jumps to a callee, which will return in its place
constexpr uint32_t shared_entry = 1 << 2;   // it starts, and other functions use its exits too
constexpr uint32_t circle_entry = 1 << 3;   // it starts, and its own tail calls can lead back here

// Those of its callees, whoever has called them.
constexpr uint32_t callee_entry = 1 << 4;
constexpr uint32_t runs_once = 1 << 5;  // no loop comes back to that entry
constexpr uint32_t callee_return = 1 << 6;
constexpr uint32_t callee_tail_call = 1 << 7;

// What is special about an exit.
constexpr uint32_t bound_by_loader = 1 << 8;  // the dynamic loader decides where the tail call goes
constexpr uint32_t out_of_sight = 1 << 9;     // the "return" is a jump to code that has no probes
constexpr uint32_t early_return = 1 << 10;  // it is a jump to code that returns its first argument
constexpr uint32_t has_returned = 1
                                  << 11;  // the kernel's uretprobe: the registers are the caller's

constexpr uint32_t on_goroutine = 1 << 12;  // a register points to the current goroutine

// The remaining bits tell a function from those that share its frame through tail calls.
constexpr int function_shift = 13;
constexpr uint32_t of_function(uint64_t address) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // spreads aligned addresses over all bits
  return static_cast<uint32_t>(address * golden_ratio >> (32 + function_shift)) << function_shift;
}

}  // namespace corescope::probe_tag
