#include "system/kernel/cpu_events.h"

#include <fmt/core.h>
#include <linux/netlink.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <utility>

#include "system/base/clock.h"
#include "system/base/diagnostics.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

// Opens a socket on which the kernel announces the devices, CPUs among them, that come and go.
Descriptor listen_to_devices() {
  Descriptor listener(
      socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT));
  const sockaddr_nl address{.nl_family = AF_NETLINK, .nl_groups = 1};
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return Descriptor();
  }
  return listener;
}

int64_t time_suspended() { return static_cast<int64_t>(now() - now(CLOCK_MONOTONIC)); }

// Nothing for a pinned event that lost its place, which reads as an empty file.
std::optional<uint64_t> time_enabled(const Descriptor& event) {
  std::array<uint64_t, 2> count_and_time{};
  if (read(event.get(), count_and_time.data(), sizeof count_and_time) == 0) return std::nullopt;
  return count_and_time[1];
}

// The time of a live event moves on between any two reads. It stops when the CPU goes offline.
bool has_ended(const Descriptor& event) {
  const std::optional<uint64_t> before = time_enabled(event);
  return before && before == time_enabled(event);
}

}  // namespace

bool is_counting(const Descriptor& counter) { return time_enabled(counter).has_value(); }

void CpuEvents::wake_for(const Descriptor& source) {
  epoll_event wanted{.events = EPOLLIN};
  epoll_ctl(changes_.get(), EPOLL_CTL_ADD, source.get(), &wanted);
}

void CpuEvents::open_on(Set& set, int cpu) {
  const Open& open = set.by_cpu.emplace(cpu, set.opener(cpu)).first->second;
  if (open.throttle_log && open.throttle_log->is_slow_clock()) wake_for(open.event);
}

void CpuEvents::resume_slow_clocks() {
  for (const Set& set : sets_) {
    for (const auto& [cpu, open] : set.by_cpu) {
      if (open.throttle_log) open.throttle_log->resume();
    }
  }
}

size_t CpuEvents::add(Opener opener, std::string counter) {
  if (sets_.empty()) {
    devices_ = listen_to_devices();
    changes_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
    wake_for(devices_);
    time_suspended_ = time_suspended();
  }
  Set set{std::move(opener), std::move(counter)};
  for (const int cpu : list_cpus("online")) open_on(set, cpu);
  sets_.push_back(std::move(set));
  return sets_.size() - 1;
}

bool CpuEvents::may_have_changed() {
  const int64_t before = std::exchange(time_suspended_, time_suspended());
  bool changed = time_suspended_ - before > static_cast<int64_t>(millisecond);
  for (std::array<char, 128> message{};;) {
    const bool has_message = recv(devices_.get(), message.data(), message.size() - 1, 0) >= 0;
    if (!has_message && errno != ENOBUFS) return changed;
    // After ENOBUFS, any announcement may be missing.
    changed |=
        !has_message || std::string_view(message.data()).starts_with("online@/devices/system/cpu/");
  }
}

void CpuEvents::follow_changes(const std::function<void(const std::string&)>& warn) {
  if (!stopped_) resume_slow_clocks();
  if (sets_.empty() || !may_have_changed() || stopped_) return;
  for (const int cpu : list_cpus("online")) {
    try {
      for (Set& set : sets_) {
        if (const auto old = set.by_cpu.find(cpu); old != set.by_cpu.end()) {
          if (!has_ended(old->second.event)) continue;
          if (old->second.throttle_log) set.past_throttling += old->second.throttle_log->total();
          if (!set.counter.empty()) {
            warn(fmt::format("CPU {} was offline, so its counter `{}` starts from 0 again", cpu,
                             set.counter));
          }
          set.by_cpu.erase(old);
        }
        open_on(set, cpu);
      }
    } catch (const Error& error) {
      if (std::ranges::count(list_cpus("online"), cpu) == 0) continue;  // it has gone again
      warn(fmt::format("CPU {} came online, but is not traced: {}", cpu, error.what()));
    }
  }
}

Throttling CpuEvents::throttling(size_t number) const {
  Throttling total = sets_[number].past_throttling;
  for (const auto& [cpu, open] : sets_[number].by_cpu) total += open.throttle_log->total();
  return total;
}

void CpuEvents::stop_sampling() {
  if (!stopped_) resume_slow_clocks();  // so that a pause that is still going on is counted
  stopped_ = true;
  for (const Set& set : sets_) {
    for (const auto& [cpu, open] : set.by_cpu) {
      if (open.link) ioctl(open.event.get(), PERF_EVENT_IOC_DISABLE, 0);
    }
  }
}

std::vector<std::string> CpuEvents::lost_counters() const {
  std::vector<std::string> sentences;
  for (const Set& set : sets_) {
    for (const auto& [cpu, open] : set.by_cpu) {
      if (is_counting(open.event)) continue;
      if (open.link) {
        sentences.push_back(fmt::format(
            "a `hardware` probe had no place on the counters of CPU {}, and missed samples there",
            cpu));
        continue;
      }
      sentences.push_back(
          fmt::format("the counter `{}` lost its place on CPU {} to another user of the hardware",
                      set.counter, cpu));
    }
  }
  return sentences;
}

}  // namespace corescope
