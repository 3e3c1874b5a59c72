// Makes rows from Go's table of functions, which has the size of the frame at each instruction. Go
// code also keeps frame pointers, but its assembly may use that register for anything, so the frame
// pointer is followed only where a function changes to another stack.
#include <algorithm>

#include "system/arch/code_patterns.h"
#include "system/binaries/unwind_table.h"

namespace corescope {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

FrameRule rule_in(const GoFrames& function, int32_t frame_bytes) {
  // Go's own tracebacks end at its signal handler, but the interrupted code is behind it.
  if (function.name == "runtime.sigtramp") return go_frame_rule(frame_bytes);
  if (is_go_signal_trampoline(function.name)) return {.kind = frame_signal};
  // The scheduler leaves a goroutine for good through mcall and morestack.
  if (function.is_outermost ||
      is_one_of(function.name, {"runtime.goexit", "runtime.mstart", "runtime.rt0_go",
                                "runtime.mcall", "runtime.morestack"})) {
    return {.kind = frame_outermost};
  }
  // A function with a frame has several runs, and changes the stack only while it has that frame.
  if (function.changes_stack && (frame_bytes != 0 || function.runs.size() == 1)) {
    FrameRule rule = frame_pointer_rule;
    rule.kind = frame_plain;  // the other stack may be anywhere
    return rule;
  }
  FrameRule rule = go_frame_rule(frame_bytes);
  // Go's signal handler makes it look as if the interrupted instruction had called these.
  if (is_one_of(function.name, {"runtime.asyncPreempt", "runtime.sigpanic"})) {
    rule.kind = frame_injected;
  }
  return rule;
}

}  // namespace

UnwindTable rows_of_go_table(const GoTableBytes& go) {
  UnwindTable table;
  visit_go_frames(go, [&](const GoFrames& function) {
    // A handler returns to a trampoline's first byte, and the walker looks one byte earlier.
    const uint64_t lead = is_go_signal_trampoline(function.name) ? 1 : 0;
    for (const auto& [address, frame_bytes] : function.runs) {
      table.add(address - lead, rule_in(function, frame_bytes));
    }
    table.add(function.end, {});
  });
  return table;
}

}  // namespace corescope
