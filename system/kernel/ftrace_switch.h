// The sysctl kernel.ftrace_enabled. While it is 0, the kernel still accepts trampolines and the
// kprobes that go through ftrace, but never runs them.
#pragma once

#include "system/base/owned.h"

namespace corescope {

bool is_ftrace_switched_off();

// Tells whether ftrace has been off at any time since this was made.
class FtraceWatch {
 public:
  FtraceWatch();
  bool has_been_off();

 private:
  Descriptor file_;
  Descriptor writes_;  // inotify
  bool has_been_off_ = false;
};

}  // namespace corescope
