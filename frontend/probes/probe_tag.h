// One BPF program serves many uprobes, and learns from the upper half of its attach cookie what the
// instruction that fired means to it. That half is the tag. stdlib/user_probes.cs reads it, and
// repeats these numbers.
#pragma once

#include <cstdint>

namespace corescope::probe_tag {

constexpr uint32_t has_returned = 1;       // the kernel's uretprobe: the registers are the caller's
constexpr uint32_t own_return = 2;         // the probed function returns
constexpr uint32_t own_tail_call = 4;      // it jumps to a callee, which will return in its place
constexpr uint32_t callee_entry = 8;       // such a callee starts, whoever has called it
constexpr uint32_t callee_return = 16;     // it returns
constexpr uint32_t callee_tail_call = 32;  // it jumps on to yet another function
constexpr uint32_t bound_by_loader = 64;   // the dynamic loader decides where the tail call goes
constexpr uint32_t on_goroutine = 128;     // a register points to the current goroutine
constexpr uint32_t out_of_sight = 256;     // the "return" is a jump to code that has no probes

// The remaining bits tell a function from those that share its frame through tail calls.
constexpr uint32_t of_function(uint64_t address) { return static_cast<uint32_t>(address << 9); }

}  // namespace corescope::probe_tag
