// The perf events that exist once on each CPU: those that sample, and counters.
#pragma once

#include <linux/perf_event.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "system/base/owned.h"
#include "system/kernel/throttle_log.h"

namespace corescope {

// The kernel ends a CPU's events when that CPU goes offline, which all CPUs but one do in a
// suspend. This class opens the events again when the CPU returns.
class CpuEvents {
 public:
  struct Open {
    Descriptor event;
    Descriptor link = Descriptor();  // to a program; a counter has none
    std::unique_ptr<ThrottleLog> throttle_log = nullptr;
  };
  using Opener = std::function<Open(int cpu)>;  // throws Error

  // Opens it on every online CPU, and gives its number. `counter` is empty for one that samples.
  size_t add(Opener opener, std::string counter = "");

  // Readable when a CPU has come or gone, or a slow clock is paused; -1 before the first `add`.
  int changes() const { return changes_.get(); }
  // Call this when `changes` is readable, and also now and then, since a suspend is not announced.
  void follow_changes(const std::function<void(const std::string&)>& warn);

  void stop_sampling();
  std::vector<std::string> lost_counters() const;
  Throttling throttling(size_t number) const;

 private:
  struct Set {
    Opener opener;
    std::string counter;
    std::map<int, Open> by_cpu;
    Throttling past_throttling = {};  // of events that have ended
  };

  void wake_for(const Descriptor& source);
  void open_on(Set& set, int cpu);
  void resume_slow_clocks();
  bool may_have_changed();

  std::vector<Set> sets_;
  Descriptor devices_;
  Descriptor changes_;  // epoll, on `devices_` and the slow clocks
  int64_t time_suspended_ = 0;
  bool stopped_ = false;
};

// Whether a pinned counter is on the hardware.
bool is_counting(const Descriptor& counter);

}  // namespace corescope
