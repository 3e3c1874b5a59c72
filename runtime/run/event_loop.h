// Sleeps until a descriptor has news or a deadline has come.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {

// The error for a descriptor to wait on that could not be made, with the cause from errno.
Error cannot_wait();

class EventLoop {
 public:
  EventLoop();

  // Calls `action` once each time that the descriptor is woken, and not for as long as it stays
  // readable. The ring buffer is nearly always readable, and is read in batches. A descriptor of -1
  // is ignored.
  void watch(int descriptor, std::function<void()> action = [] {});
  // Calls `action` when the other end of a pipe has gone.
  void watch_hang_up(int descriptor, std::function<void()> action);

  // Sleeps until there is news or until `deadline`, on CLOCK_BOOTTIME, and runs the actions. If the
  // deadline has passed, it handles the news without sleeping.
  void wait(uint64_t deadline);

 private:
  bool add(int descriptor, uint32_t events, std::function<void()> action);

  Descriptor poller_;
  Descriptor timer_;
  std::vector<std::function<void()>> actions_;
};

}  // namespace corescope
