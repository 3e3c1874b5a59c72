// Says which perf event to open, and how often it takes a sample.
#pragma once

#include <cstdint>

namespace corescope {

// The fields of perf_event_attr that name an event. See perf_event_open(2).
struct PerfEvent {
  uint32_t type = 0;
  uint64_t config = 0, config1 = 0, config2 = 0;
  bool exclude_user = false, exclude_kernel = false;
  uint64_t period = 0;
  bool is_frequency = false;  // `period` is in hertz
};

}  // namespace corescope
