// Looks after the firings that a kernel loses without counting them. It refuses a probe that would
// never fire, counts what can be counted from outside, and warns where neither is possible.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/program/program.h"
#include "system/base/owned.h"
#include "system/kernel/ftrace_switch.h"

namespace corescope {

class BlindSpots {
 public:
  using Warn = std::function<void(const std::string& message)>;

  BlindSpots(const Program& program, Warn warn) : program_(program), warn_(std::move(warn)) {}

  // Call this once the entry is attached. `attach_type` is that of its program. Throws Error.
  void watch(const Entry& entry, uint32_t attach_type);

  // The firings of the entry's classic tracepoints that a kernel before 6.7 has skipped.
  uint64_t skipped(const Entry& entry) const;
  // One of the hooks that went blind because ftrace was switched off during the run, or null.
  const Hook* blinded_hook();

 private:
  void need_ftrace(const Hook& hook);
  void count_skips(const Entry& entry);

  const Program& program_;
  Warn warn_;
  std::optional<FtraceWatch> ftrace_;
  const Hook* hook_on_ftrace_ = nullptr;
  std::optional<uint32_t> busy_flag_;             // the BTF id of the kernel's bpf_prog_active
  std::map<const Entry*, Descriptor> skip_maps_;  // each has one number
  std::vector<Descriptor> links_;
};

}  // namespace corescope
