// A thread for work that cannot wait for the main thread, which may be stuck for a long time in a
// write to a stalled reader, or in a script's loop.
#pragma once

#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "system/base/owned.h"

namespace corescope {

class WatchThread {
 public:
  // Runs `step` at once, and again whenever one of the descriptors is readable or the nanoseconds
  // that it last gave have passed. A descriptor of -1 is ignored.
  WatchThread(const std::vector<int>& descriptors, std::function<uint64_t()> step);
  WatchThread(const WatchThread&) = delete;
  WatchThread& operator=(const WatchThread&) = delete;
  ~WatchThread();

 private:
  Descriptor stop_;
  std::thread thread_;
};

}  // namespace corescope
