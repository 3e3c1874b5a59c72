// The names that a JIT compiler gives its code in /tmp/perf-PID.map, where both /tmp and PID are as
// the process sees them. Each line is "START SIZE NAME", in hex.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/symbols/mapped_file.h"

namespace corescope {

class PerfMap {
 public:
  // Notes where the file will be, which can be learned only while the process lives.
  explicit PerfMap(uint32_t pid);

  // What has been read of the file so far.
  struct Contents {
    SymbolTable table;
    uint64_t consumed = 0;   // bytes
    std::string last_bytes;  // of those
    uint64_t size = 0;       // of the file at that time
    int64_t modified = 0;    // likewise, in nanoseconds
  };

  // Brings `contents` up to date. Node.js appends to its map, so only the new lines are read. Java
  // writes the whole map anew each time, and then the old names are dropped.
  void read(Contents& contents) const;

 private:
  uint32_t inner_pid_;
  std::optional<uid_t> owner_;
  std::optional<Pin> folder_;  // the process's /tmp, if that is not ours
};

}  // namespace corescope
