// Follows the pauses that the kernel puts in one sampling event on one CPU.
//
// The kernel allows only so many samples between two of its ticks, and pauses the event until the
// next tick. That is meant for an event that fires too fast. But an idle CPU stops ticking, so
// there the kernel also pauses a slow clock, after some hundred samples and perhaps for seconds. We
// end such a pause at once.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "system/base/mapping.h"
#include "system/base/owned.h"

namespace corescope {

struct Throttling {
  uint64_t pauses = 0;        // of an event that fires too fast
  uint64_t idle_samples = 0;  // that a slow clock missed before its pauses were ended

  void operator+=(const Throttling& other) {
    pauses += other.pauses;
    idle_samples += other.idle_samples;
  }
};

class ThrottleLog {
 public:
  // Makes an event's descriptor readable at each pause. Call it before the event is opened.
  static void prepare(perf_event_attr& attributes);

  // `slow_period` is the period of a slow clock in nanoseconds, and 0 for any other event.
  ThrottleLog(const Descriptor& event, uint64_t slow_period);

  bool is_slow_clock() const { return slow_period_ != 0; }
  // Starts a slow clock again if it is paused.
  void resume();
  Throttling total() const;

 private:
  uint64_t records_written() const;
  void read_records();

  int event_;
  uint64_t slow_period_;
  Mapping ring_;
  uint64_t records_read_ = 0;
  uint64_t paused_at_ = 0;  // 0 while the event runs
  uint64_t idle_samples_ = 0;
};

}  // namespace corescope
