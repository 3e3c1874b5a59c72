// Closes the gate on time. The main thread can be stuck for seconds, in a write to a reader that
// has stalled or in a slow `system()`, and the probes must not go on counting meanwhile. So a
// thread of its own waits for whatever ends a run from outside: --duration, a signal, or the
// target's exit.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "runtime/run/event_loop.h"
#include "runtime/run/target_process.h"

namespace corescope {

class Watchdog {
 public:
  // `signal_descriptor` is the result of signals::catch_all. Throws Error.
  Watchdog(TargetProcess& target, int signal_descriptor);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // `on_end` runs on the watchdog's thread, at the latest at `deadline` (CLOCK_BOOTTIME).
  void start(uint64_t deadline, std::function<void()> on_end);

  // Becomes readable once `on_end` has run.
  int descriptor() const { return wake_.get(); }
  bool saw_target_end() const { return saw_target_end_; }

 private:
  void wait_for_end(uint64_t deadline);

  TargetProcess& target_;
  EventLoop events_;
  Descriptor wake_;  // either thread writes to it to wake the other
  std::atomic<bool> is_dismissed_ = false;
  std::atomic<bool> saw_target_end_ = false;
  std::thread thread_;
};

}  // namespace corescope
