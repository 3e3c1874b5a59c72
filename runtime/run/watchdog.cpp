#include "runtime/run/watchdog.h"

#include <sys/eventfd.h>

#include <utility>

#include "runtime/run/signals.h"
#include "system/base/clock.h"
#include "system/base/diagnostics.h"

namespace corescope {

Watchdog::Watchdog(TargetProcess& target, int signal_descriptor)
    : target_(target), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wake_) throw cannot_wait();
  events_.watch(wake_.get());
  events_.watch(signal_descriptor);
  for (const int descriptor : target.descriptors()) events_.watch(descriptor);
}

Watchdog::~Watchdog() {
  is_dismissed_ = true;
  eventfd_write(wake_.get(), 1);
  if (thread_.joinable()) thread_.join();
}

void Watchdog::start(uint64_t deadline, std::function<void()> on_end) {
  thread_ = std::thread([this, deadline, on_end = std::move(on_end)] {
    wait_for_end(deadline);
    on_end();
    eventfd_write(wake_.get(), 1);
  });
}

void Watchdog::wait_for_end(uint64_t deadline) {
  while (!is_dismissed_ && signals::end_requested_at() == 0 && now() < deadline) {
    saw_target_end_ = target_.has_ended();
    if (saw_target_end_) return;
    events_.wait(deadline);
  }
}

}  // namespace corescope
