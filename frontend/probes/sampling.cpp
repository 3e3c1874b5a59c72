// The probes that fire every so often: interval and profile by time, software and hardware by a
// count of perf events.
#include <fmt/core.h>

#include "frontend/probes/provider.h"
#include "system/base/text.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

constexpr uint64_t second = 1000000000;
// In nanoseconds. The kernel silently raises a shorter period of a clock event to this.
constexpr uint64_t shortest_clock_period = 10000;

struct Rate {
  uint64_t nanoseconds;
  uint64_t hertz;  // 0 unless it was given so
  std::string place;
};

// "hz:99", "ms:10", "10ms" or "10000000".
Rate parse_rate(const Pattern& pattern) {
  constexpr std::pair<std::string_view, uint64_t> units[] = {
      {"", 1},       {"ns", 1},          {"us", 1000},         {"ms", 1000000},
      {"s", second}, {"m", 60 * second}, {"h", 3600 * second}, {"d", 86400 * second}};
  const std::vector<std::string>& parts = pattern.parts;
  if (parts.empty() || parts.size() > 2) throw pattern.malformed();
  const bool is_joined = parts.size() == 1;
  const size_t digits = is_joined ? parts[0].find_last_of("0123456789") + 1 : std::string::npos;
  if (digits == 0) throw pattern.malformed();
  const std::string unit = is_joined ? parts[0].substr(digits) : parts[0];
  const uint64_t count = pattern.number(parts.back().substr(0, digits));
  if (count == 0) throw pattern.malformed("the number must not be 0");
  Rate rate{.place = is_joined ? parts[0] : unit + ":" + parts[1]};
  if (unit == "hz") {
    if (count > second) throw pattern.malformed("the rate is too high");
    return {second / count, count, rate.place};
  }
  for (const auto& [name, length] : units) {
    if (name != unit) continue;
    if (count > INT64_MAX / length) throw pattern.malformed("the period is too long");
    rate.nanoseconds = count * length;
    return rate;
  }
  throw pattern.malformed(fmt::format("`{}` is not a unit", unit));
}

void check_clock_period(const Pattern& pattern, uint64_t nanoseconds) {
  if (nanoseconds >= shortest_clock_period) return;
  throw Error(fmt::format("`{}` is faster than the kernel's clock events", pattern.text),
              "their shortest period is 10 microseconds (10000 nanoseconds)");
}

std::vector<Hook> resolve_interval(const Pattern& pattern, const ProbeEnvironment& /*unused*/) {
  const Rate rate = parse_rate(pattern);
  return {pattern.hook(hook::Interval{rate.nanoseconds}, rate.place)};
}

std::vector<Hook> resolve_profile(const Pattern& pattern, const ProbeEnvironment& /*unused*/) {
  const Rate rate = parse_rate(pattern);
  check_clock_period(pattern, rate.nanoseconds);
  const PerfEvent clock = {.type = PERF_TYPE_SOFTWARE,
                           .config = PERF_COUNT_SW_CPU_CLOCK,
                           .period = rate.hertz != 0 ? rate.hertz : rate.nanoseconds,
                           .is_frequency = rate.hertz != 0};
  return {pattern.hook(hook::Sample{clock}, rate.place)};
}

template <uint32_t EventType>
std::vector<Hook> resolve_event(const Pattern& pattern, const ProbeEnvironment& environment) {
  const std::vector<std::string>& parts = pattern.parts;
  if (parts.empty() || parts.size() > 2 || parts[0].empty()) throw pattern.malformed();
  const bool has_count = parts.size() == 2 && !parts[1].empty() && !pattern.is_listing;
  const uint64_t count = has_count ? pattern.number(parts[1]) : 0;
  if (has_count && (count == 0 || count > INT64_MAX))
    throw pattern.malformed("the count is out of range");

  std::vector<Hook> hooks;
  const auto add = [&](const std::string& name, PerfEvent event, uint64_t usual_period) {
    event.period = has_count ? count : usual_period;
    if (event.type == PERF_TYPE_SOFTWARE && event.config <= PERF_COUNT_SW_TASK_CLOCK) {
      check_clock_period(pattern, event.period);
    }
    hooks.push_back(pattern.hook(hook::Sample{event}, name + ":" + (has_count ? parts[1] : "")));
  };
  std::vector<std::string> names;
  bool is_generic = false;
  for (const GenericEvent& event : generic_events()) {
    if (event.type != EventType) continue;
    const std::string& name = names.emplace_back(event.name);
    if (parts[0] != event.alias && !glob_match(parts[0], name)) continue;
    is_generic = true;
    if (EventType == PERF_TYPE_SOFTWARE || pattern.is_listing || environment.kernel.counter(name)) {
      add(parts[0] == event.alias ? parts[0] : name, {event.type, event.config}, event.period);
    }
  }
  if (hooks.empty() && is_generic) {
    throw MissingProbe(fmt::format("this machine has no hardware counter for `{}`", parts[0]),
                       "most virtual machines have none; sample by time with profile:hz:99");
  }
  if (hooks.empty() && EventType == PERF_TYPE_HARDWARE && !has_wildcard(parts[0])) {
    if (const auto event = environment.kernel.counter(parts[0])) add(parts[0], *event, 1000000);
  }
  if (hooks.empty()) throw pattern.missing(parts[0], names);
  return hooks;
}

Node sample_context(const Hook& /*hook*/, const ProbeEnvironment& environment) {
  return typed_context("struct bpf_perf_event_data", environment);
}

}  // namespace

extern const Provider interval_provider = {
    .help = {"interval",
             {"i"},
             "interval:hz|s|ms|us:N or interval:DURATION",
             "On a timer, in user space.",
             "interval:1s { print(@calls); clear(@calls); }"},
    .resolve = resolve_interval,
};

extern const Provider profile_provider = {
    .help = {"profile",
             {"p"},
             "profile:hz|s|ms|us:N or profile:DURATION",
             "On a timer, on every CPU.",
             "profile:hz:99 { @[comm] = count(); }"},
    .resolve = resolve_profile,
    .context_value = sample_context,
};

extern const Provider software_provider = {
    .help = {"software",
             {"s"},
             "software:EVENT[:COUNT]",
             "Once in so many of the kernel's own events.",
             "software:page-faults:1 { @[comm] = count(); }"},
    .resolve = resolve_event<PERF_TYPE_SOFTWARE>,
    .context_value = sample_context,
    .is_listed = true,
};

extern const Provider hardware_provider = {
    .help = {"hardware",
             {"h"},
             "hardware:EVENT[:COUNT]",
             "Once in so many of the processor's events.",
             "hardware:cache-misses:1e6 { @[comm] = count(); }"},
    .resolve = resolve_event<PERF_TYPE_HARDWARE>,
    .context_value = sample_context,
    .is_listed = true,
};

}  // namespace corescope
