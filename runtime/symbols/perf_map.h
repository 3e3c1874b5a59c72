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
  PerfMap(uint32_t pid, uint32_t parent);

  // Nobody deletes these files, so one that was written outside the process's lifetime is that of
  // another process with the same pid. Each time is on CLOCK_MONOTONIC, or is 0 if it is not known.
  void set_lifetime(uint64_t start, uint64_t end);

  // What has been read of the file so far.
  struct Contents {
    // The latest line that covers the address, or null. Code is often replaced in place, and
    // `is_doubtful` is set if an earlier line gave the address another name.
    const SymbolTable::Entry* find(uint64_t address, bool& is_doubtful) const;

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
  bool is_in_lifetime(uint64_t modified) const;

  uint32_t inner_pid_;
  uint64_t start_ = 0, end_ = 0;
  std::optional<uid_t> owner_;
  std::optional<Pin> folder_;  // the process's /tmp, if that is not ours
};

}  // namespace corescope
