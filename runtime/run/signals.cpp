// These are signal handlers and not a signalfd, because a handler also runs while the main thread
// is blocked in a write or is busy in a script's loop.
#include "runtime/run/signals.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <csignal>

#include "system/base/clock.h"

namespace corescope::signals {
namespace {

int wake_descriptor = -1;
std::atomic<uint64_t> requested_at;
std::atomic<uint64_t> pending;  // bit n - 1 for signal n

void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

void give_up(int /*number*/) { _exit(1); }

void on_end(int /*number*/) {
  // sudo and timeout pass on a signal that the terminal has already sent to us. So two signals in
  // quick succession count as one request.
  constexpr uint64_t echo = 200 * millisecond;
  constexpr unsigned last_seconds = 2;
  const uint64_t earlier = requested_at;
  if (earlier != 0 && now() - earlier < echo) return;
  requested_at = now();
  if (earlier != 0) {
    handle(SIGALRM, give_up);
    const unsigned left = alarm(0);
    alarm(left != 0 ? left : last_seconds);
  }
  eventfd_write(wake_descriptor, 1);
}

void on_probe(int number) {
  pending |= uint64_t{1} << (number - 1);
  eventfd_write(wake_descriptor, 1);
}

}  // namespace

int catch_all(const Program& program) {
  wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  const bool under_nohup = signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) handle(SIGHUP, on_end);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT}) handle(number, on_end);
  // These two signals would kill us in a write, which should fail with an error instead. An empty
  // handler is used because the commands that we start would inherit SIG_IGN.
  for (const int number : {SIGPIPE, SIGXFSZ}) handle(number, [](int) {});
  for (const Hook& hook : program.hooks) {
    if (const auto* wanted = hook.as<hook::Signal>()) handle(wanted->number, on_probe);
  }
  return wake_descriptor;
}

uint64_t end_requested_at() { return requested_at; }

int take() {
  const uint64_t waiting = pending;
  if (waiting == 0) return 0;
  const int bit = std::countr_zero(waiting);
  pending &= ~(uint64_t{1} << bit);
  return bit + 1;
}

}  // namespace corescope::signals
