#include "runtime/attach/watch_thread.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "runtime/symbols/process_events.h"
#include "system/base/clock.h"
#include "system/base/files.h"

namespace corescope {

WatchThread::WatchThread(const std::vector<int>& descriptors, std::function<uint64_t()> step)
    : stop_(eventfd(0, EFD_CLOEXEC)) {
  if (!stop_) throw_if_out_of_descriptors("start a thread");
  std::vector<pollfd> watched{{.fd = stop_.get(), .events = POLLIN}};
  for (const int descriptor : descriptors) watched.push_back({.fd = descriptor, .events = POLLIN});
  thread_ = std::thread([watched, step = std::move(step)]() mutable {
    prepare_thread_for_process_events();
    while (watched.front().revents == 0) {
      uint64_t pause = second;
      try {
        pause = step();
      } catch (const OutOfDescriptors&) {
        // The main thread reports this when it needs a descriptor. The next step may find one.
      }
      const timespec timeout{static_cast<time_t>(pause / second),
                             static_cast<long>(pause % second)};
      ppoll(watched.data(), watched.size(), &timeout, nullptr);
    }
  });
}

WatchThread::~WatchThread() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

}  // namespace corescope
