#include "system/arch/code_patterns.h"

#include <cstdint>

namespace corescope {

const CodePatterns& code_patterns() {
  using std::string_view_literals::operator""sv;
  constexpr FrameRule signal{.kind = frame_signal};
#if defined(__x86_64__)
  FrameRule pushed = function_entry_rule;
  pushed.offset += 8;
  static const CodePatterns patterns{
      // push %rbp; mov %rsp, %rbp
      .prologue = {"\x55\x48\x89\xe5", {{0, function_entry_rule}, {1, pushed}}, 4},
      .without_frame = {{"\xf3\x0f\x1e\xfa", {{0, function_entry_rule}}, 1},  // endbr64
                        {"\x5d\xc3", {{1, function_entry_rule}}, 2},          // pop %rbp; ret
                        {"\x5d\xc2", {{1, function_entry_rule}}, 2},          // pop %rbp; ret $N
                        {"\xc9\xc3", {{1, function_entry_rule}}, 2}},         // leave; ret
      // mov $__NR_rt_sigreturn, %rax; syscall
      .signal_return = {"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, {{-1, signal}}, 10},
      .system_call = "\x0f\x05",
      .uprobe_breakpoint = "\xcc"};  // int3
#else
  static const CodePatterns patterns{
      .prologue = {"\xfd\x03\0\x91"sv, {{-4, {}}}, 4},                         // mov x29, sp
      .without_frame = {{"\xc0\x03\x5f\xd6", {{0, function_entry_rule}}, 1}},  // ret
      // mov x8, #__NR_rt_sigreturn; svc #0
      .signal_return = {"\x68\x11\x80\xd2\x01\0\0\xd4"sv, {{-1, signal}}, 9},
      .system_call = "\x01\0\0\xd4"sv,
      .uprobe_breakpoint = "\xa0\0\x20\xd4"sv};  // brk #5
#endif
  return patterns;
}

FrameRule go_frame_rule(int32_t frame_bytes) {
  FrameRule rule = function_entry_rule;
  if (frame_bytes == 0) return rule;
  if (frame_bytes < -8 || frame_bytes > INT32_MAX - rule.offset) return {};
  rule.offset += frame_bytes;
#if defined(__x86_64__)
  if (frame_bytes > 0) {
    rule.frame_pointer = {place_near_cfa, -2};
  } else {
    // The child of vfork shares the stack, so the parent pops its return address into r12.
    rule.return_address = {place_register, 12};
  }
#else
  // The link register is saved at the stack pointer, and the frame pointer just below.
  if (frame_bytes < 0 || frame_bytes / 8 >= INT16_MAX) return {};
  rule.return_address = {place_near_cfa, static_cast<int16_t>(-frame_bytes / 8)};
  rule.frame_pointer = {place_near_cfa, static_cast<int16_t>(-frame_bytes / 8 - 1)};
#endif
  return rule;
}

}  // namespace corescope
