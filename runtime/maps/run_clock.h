// The time as a run sees it. A live run reads the machine's clocks, and a replay the recording's.
#pragma once

#include <cstdint>

namespace corescope {

// Both readings are nanoseconds, and both stand still once tracing has stopped, so that `end` sees
// the same instant in every map.
class RunClock {
 public:
  RunClock() = default;
  RunClock(const RunClock&) = delete;
  RunClock& operator=(const RunClock&) = delete;
  virtual ~RunClock() = default;

  virtual uint64_t clock(int clock_id) = 0;
  virtual uint64_t elapsed() = 0;  // since the run began
};

}  // namespace corescope
