// What all recordings answer alike when they stand in for the kernel. None has types, functions
// that could be probed, or counters that could be read.
#pragma once

#include "system/kernel/kernel.h"

namespace corescope {

class RecordedKernel : public Kernel {
 public:
  bool is_recording() const override { return true; }
  bool runs_programs() const override { return false; }
  bool has_our_headers() const override { return false; }
  std::shared_ptr<btf> types(const std::string& /*module*/) override { return nullptr; }
  std::vector<std::string> modules() override { return {}; }
  const std::vector<KernelFunction>& functions() override { return no_functions_; }
  std::optional<PerfEvent> counter(const std::string& /*name*/) override { return std::nullopt; }
  std::vector<std::string> counters() override { return {}; }
  double tsc_ghz() override { return 0; }
  uint64_t pid_namespace() override { return 0; }
  void forget() override {}

 private:
  std::vector<KernelFunction> no_functions_;
};

}  // namespace corescope
