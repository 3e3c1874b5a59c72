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

  // Calls `action` once for each wake-up of the descriptor, not for as long as it is readable: the
  // ring nearly always is, and is read in batches. Does nothing for -1.
  void watch(int descriptor, std::function<void()> action = [] {});
  // Calls `action` when the other end of a pipe has gone.
  void watch_hang_up(int descriptor, std::function<void()> action);

  // `deadline` is on CLOCK_BOOTTIME. With one that has passed, it only looks for news.
  void wait(uint64_t deadline);

 private:
  bool add(int descriptor, uint32_t events, std::function<void()> action);

  Descriptor poller_;
  Descriptor timer_;
  std::vector<std::function<void()>> actions_;
};

}  // namespace corescope
