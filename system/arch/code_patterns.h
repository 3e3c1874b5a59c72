// The frames of code that DWARF does not describe: machine code that can be recognised from its
// bytes, and Go's.
#pragma once

#include <string_view>
#include <vector>

#include "system/arch/call_frames.h"

namespace corescope {

struct CodePattern {
  struct Step {
    int distance;  // from the start of `bytes`; the rule holds from there to the next step
    FrameRule rule;
  };

  std::string_view bytes;
  std::vector<Step> steps;
  int end;  // the distance at which the last step's rule stops holding
};

struct CodePatterns {
  CodePattern prologue;  // sets up a frame pointer
  // The places where a function that keeps a frame pointer does not have it yet, or any more.
  std::vector<CodePattern> without_frame;
  CodePattern signal_return;
  // The C library ends the description of `clone` just before this system call instruction.
  std::string_view system_call;
  std::string_view uprobe_breakpoint;  // what the kernel writes over a probed instruction
};

const CodePatterns& code_patterns();

// The rule of Go code that has moved the stack pointer so far since the function's entry.
FrameRule go_frame_rule(int32_t frame_bytes);

}  // namespace corescope
