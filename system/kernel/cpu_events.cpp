#include "system/kernel/cpu_events.h"

#include <fmt/core.h>
#include <linux/netlink.h>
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

uint64_t throttles_of(const CpuEvents::Open& open) {
  if (!open.throttle_log) return 0;
  constexpr uint64_t pair_bytes = 64;  // PERF_RECORD_THROTTLE, then PERF_RECORD_UNTHROTTLE
  const uint64_t written = open.throttle_log->word(offsetof(perf_event_mmap_page, data_head));
  return (written + pair_bytes - 1) / pair_bytes;
}

}  // namespace

bool is_counting(const Descriptor& counter) { return time_enabled(counter).has_value(); }

// Our programs drop every sample, so the event's ring gets only the records of throttling. The ring
// is mapped read-only, which makes the kernel overwrite old records instead of stopping when it is
// full.
std::unique_ptr<Mapping> map_throttle_log(const Descriptor& event) {
  return std::make_unique<Mapping>(2 * getpagesize(), event.get(), 0, false);
}

size_t CpuEvents::add(Opener opener, std::string counter) {
  if (sets_.empty()) {
    changes_ = listen_to_devices();
    time_suspended_ = time_suspended();
  }
  Set set{std::move(opener), std::move(counter)};
  for (const int cpu : list_cpus("online")) set.by_cpu[cpu] = set.opener(cpu);
  sets_.push_back(std::move(set));
  return sets_.size() - 1;
}

bool CpuEvents::may_have_changed() {
  const int64_t before = std::exchange(time_suspended_, time_suspended());
  bool changed = time_suspended_ - before > static_cast<int64_t>(millisecond);
  for (std::array<char, 128> message{};;) {
    const bool has_message = recv(changes_.get(), message.data(), message.size() - 1, 0) >= 0;
    if (!has_message && errno != ENOBUFS) return changed;
    // After ENOBUFS, any announcement may be missing.
    changed |=
        !has_message || std::string_view(message.data()).starts_with("online@/devices/system/cpu/");
  }
}

void CpuEvents::follow_changes(const std::function<void(const std::string&)>& warn) {
  if (sets_.empty() || !may_have_changed() || stopped_) return;
  for (const int cpu : list_cpus("online")) {
    try {
      for (Set& set : sets_) {
        if (const auto old = set.by_cpu.find(cpu); old != set.by_cpu.end()) {
          if (!has_ended(old->second.event)) continue;
          set.past_throttles += throttles_of(old->second);
          set.by_cpu.erase(old);
        }
        set.by_cpu.emplace(cpu, set.opener(cpu));
      }
    } catch (const Error& error) {
      if (std::ranges::count(list_cpus("online"), cpu) == 0) continue;  // it has gone again
      warn(fmt::format("CPU {} came online, but is not traced: {}", cpu, error.what()));
    }
  }
}

uint64_t CpuEvents::throttles(size_t number) const {
  uint64_t count = sets_[number].past_throttles;
  for (const auto& [cpu, open] : sets_[number].by_cpu) count += throttles_of(open);
  return count;
}

void CpuEvents::stop_sampling() {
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
