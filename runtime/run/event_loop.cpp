#include "runtime/run/event_loop.h"

#include <fmt/core.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "system/base/clock.h"
#include "system/base/diagnostics.h"

namespace corescope {

Error cannot_wait() {
  return Error(fmt::format("cannot wait for events: {}", strerror(errno)),
               errno == EMFILE ? "raise the limit on open files with `ulimit -n`" : "");
}

EventLoop::EventLoop()
    : poller_(epoll_create1(EPOLL_CLOEXEC)), timer_(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC)) {
  if (!poller_ || !timer_) throw cannot_wait();
  watch(timer_.get());
}

bool EventLoop::add(int descriptor, uint32_t events, std::function<void()> action) {
  epoll_event event{.events = events | EPOLLET, .data = {.u64 = actions_.size()}};
  actions_.push_back(std::move(action));
  return epoll_ctl(poller_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0;
}

void EventLoop::watch(int descriptor, std::function<void()> action) {
  if (descriptor >= 0 && !add(descriptor, EPOLLIN, std::move(action))) throw cannot_wait();
}

// epoll refuses a plain file. That is ignored, because a plain file has no reader that could go
// away.
void EventLoop::watch_hang_up(int descriptor, std::function<void()> action) {
  add(descriptor, EPOLLERR, std::move(action));
}

void EventLoop::wait(uint64_t deadline) {
  const uint64_t left = deadline - std::min(deadline, now());
  const bool sleeps = left > 0;
  if (sleeps) {
    const itimerspec when{.it_value = {.tv_sec = static_cast<time_t>(left / second),
                                       .tv_nsec = static_cast<long>(left % second)}};
    timerfd_settime(timer_.get(), 0, &when, nullptr);
  }
  std::array<epoll_event, 8> events{};
  const int count = epoll_wait(poller_.get(), events.data(), events.size(), sleeps ? -1 : 0);
  for (int i = 0; i < count; ++i) actions_[events.at(i).data.u64]();
}

}  // namespace corescope
