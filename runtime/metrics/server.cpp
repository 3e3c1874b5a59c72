#include "runtime/metrics/server.h"

#include <prometheus/exposer.h>
#include <sys/eventfd.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <optional>

#include "system/base/loadable_modules.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

using Clock = std::chrono::steady_clock;
using Reading = std::vector<prometheus::MetricFamily>;

class Handover : public prometheus::Collectable {
 public:
  // On a client's thread. A reading is never older than its request.
  Reading Collect() const override {
    std::scoped_lock one_at_a_time(turn_);
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, rested_at_, [&] { return is_closed_; });
    asked_at_ = Clock::now();
    eventfd_write(requests_.get(), 1);
    changed_.wait(lock, [&] { return !asked_at_ || is_closed_; });
    return std::move(reading_);
  }

  // However often clients ask, readings take no more than a tenth of the tracing thread's time.
  void answer(Reading reading) {
    std::scoped_lock lock(mutex_);
    Clock::time_point now = Clock::now();
    rested_at_ = now + std::min<Clock::duration>(9 * (now - asked_at_.value_or(now)),
                                                 std::chrono::seconds(5));
    asked_at_.reset();
    reading_ = std::move(reading);
    changed_.notify_all();
  }

  void close() {
    std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  int requests() const { return requests_.get(); }

 private:
  Descriptor requests_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  mutable std::mutex turn_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  mutable std::optional<Clock::time_point> asked_at_;
  mutable Reading reading_;
  Clock::time_point rested_at_;
  bool is_closed_ = false;
};

class Server : public MetricsServer {
 public:
  // A stalled client holds one of the threads, until the timeout.
  explicit Server(const std::string& address)
      : exposer_(*new prometheus::Exposer(
            {"listening_ports", address, "num_threads", "16", "request_timeout_ms", "5000"})) {
    exposer_.RegisterCollectable(handover_);
  }
  ~Server() override { handover_->close(); }

  int port() const override { return exposer_.GetListeningPorts().front(); }
  int requests() const override { return handover_->requests(); }
  void answer(Reading reading) override { handover_->answer(std::move(reading)); }

 private:
  std::shared_ptr<Handover> handover_ = std::make_shared<Handover>();
  // Left to end with the process: stopping it takes two seconds, with the probes still attached.
  prometheus::Exposer& exposer_;
};

}  // namespace

CORESCOPE_EXPORT void corescope_serve(const std::string& address,
                                      std::unique_ptr<MetricsServer>& server) {
  // The threads inherit the mask, which leaves every signal to the tracing thread.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    server = std::make_unique<Server>(address);
  } catch (const std::exception&) {
    server.reset();  // the library's message names no cause
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace corescope
