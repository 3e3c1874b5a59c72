// A worker has no descriptors that could bring news, and a replay never sleeps.
#include "runtime/run/event_loop.h"

namespace corescope {

EventLoop::EventLoop() = default;

void EventLoop::watch(int /*descriptor*/, std::function<void()> /*action*/) {}
void EventLoop::watch_hang_up(int /*descriptor*/, std::function<void()> /*action*/) {}
void EventLoop::wait(uint64_t /*deadline*/) {}

}  // namespace corescope
