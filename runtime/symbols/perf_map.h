// The names that a JIT compiler gives its code in /tmp/perf-PID.map, where both /tmp and PID are as
// the process sees them. Each line is "START SIZE NAME", in hex.
#pragma once

#include "runtime/symbols/mapped_file.h"

namespace corescope {

class PerfMap {
 public:
  // Notes where the file will be, which can be learned only while the process lives.
  explicit PerfMap(uint32_t pid);

  // Adds to `table` what was written from byte `consumed` on, and moves that forward.
  void read(SymbolTable& table, uint64_t& consumed) const;

 private:
  uint32_t inner_pid_;
  std::optional<uid_t> owner_;
  std::optional<Pin> folder_;  // the process's /tmp, if that is not ours
};

}  // namespace corescope
