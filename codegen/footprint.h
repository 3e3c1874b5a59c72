#pragma once

#include <algorithm>
#include <cstdint>

namespace corescope {

// The most that one chain of calls takes, from some function down.
struct CallChain {
  uint32_t depth = 0;
  uint32_t stack_bytes = 0;

  void include(CallChain other) {
    depth = std::max(depth, other.depth);
    stack_bytes = std::max(stack_bytes, other.stack_bytes);
  }

  // The chain of a function that has a frame of this size, and that calls this chain.
  CallChain called_from(uint32_t frame_bytes) const {
    // The verifier rounds each frame up to 32 bytes, and takes three words for an inlined bpf_loop.
    constexpr uint32_t frame_unit = 32;
    constexpr uint32_t loop_words = 24;
    const uint32_t bytes = std::max(frame_bytes, 1U) + (depth > 0 ? loop_words : 0);
    return {depth + 1, stack_bytes + (bytes + frame_unit - 1) / frame_unit * frame_unit};
  }
};

// How much a function, with all that it calls, uses of each thing that the kernel limits.
struct Footprint {
  CallChain deepest;
  uint32_t functions = 0;
  uint32_t maps = 0;
  uint64_t instructions = 0;  // of LLVM IR, each of which becomes about one BPF instruction
  uint64_t branches = 0;      // on the longest path through one function
};

}  // namespace corescope
