// A name is tried as a generic event, a cache event, a raw code, an event of a source in sysfs and
// last as one of the processor's own, which only libpfm4 knows.
#include "system/kernel/perf_events.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>

#include "system/base/files.h"
#include "system/base/loadable_modules.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/kernel/features.h"

namespace corescope {
namespace {

constexpr uint32_t hardware = PERF_TYPE_HARDWARE, software = PERF_TYPE_SOFTWARE;

constexpr GenericEvent generic[] = {
    {"cpu-cycles", "cycles", hardware, PERF_COUNT_HW_CPU_CYCLES, 1000000},
    {"instructions", "", hardware, PERF_COUNT_HW_INSTRUCTIONS, 1000000},
    {"cache-references", "", hardware, PERF_COUNT_HW_CACHE_REFERENCES, 1000000},
    {"cache-misses", "", hardware, PERF_COUNT_HW_CACHE_MISSES, 1000000},
    {"branch-instructions", "branches", hardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 100000},
    {"branch-misses", "", hardware, PERF_COUNT_HW_BRANCH_MISSES, 100000},
    {"bus-cycles", "", hardware, PERF_COUNT_HW_BUS_CYCLES, 100000},
    {"frontend-stalls", "stalled-cycles-frontend", hardware, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND,
     1000000},
    {"backend-stalls", "stalled-cycles-backend", hardware, PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
     1000000},
    {"ref-cycles", "", hardware, PERF_COUNT_HW_REF_CPU_CYCLES, 1000000},
    {"cpu-clock", "cpu", software, PERF_COUNT_SW_CPU_CLOCK, 1000000},
    {"task-clock", "", software, PERF_COUNT_SW_TASK_CLOCK, 1000000},
    {"page-faults", "faults", software, PERF_COUNT_SW_PAGE_FAULTS, 100},
    {"context-switches", "cs", software, PERF_COUNT_SW_CONTEXT_SWITCHES, 1000},
    {"cpu-migrations", "migrations", software, PERF_COUNT_SW_CPU_MIGRATIONS, 1},
    {"minor-faults", "", software, PERF_COUNT_SW_PAGE_FAULTS_MIN, 100},
    {"major-faults", "", software, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1},
    {"alignment-faults", "", software, PERF_COUNT_SW_ALIGNMENT_FAULTS, 1},
    {"emulation-faults", "", software, PERF_COUNT_SW_EMULATION_FAULTS, 1},
    {"cgroup-switches", "", software, PERF_COUNT_SW_CGROUP_SWITCHES, 1},
    {"dummy", "", software, PERF_COUNT_SW_DUMMY, 1},
    {"bpf-output", "", software, PERF_COUNT_SW_BPF_OUTPUT, 1},
};

std::string source_path(const std::string& source, const std::string& file = "") {
  return fmt::format("{}/{}/{}", event_sources, source, file);
}

// Both lists are in the order of the kernel's numbers.
std::vector<std::pair<std::string, uint64_t>> cache_events() {
  constexpr const char* caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                    "iTLB",      "branch",    "node"};
  constexpr const char* outcomes[] = {"loads",       "stores",       "prefetches",
                                      "load-misses", "store-misses", "prefetch-misses"};
  std::vector<std::pair<std::string, uint64_t>> events;
  for (uint64_t cache = 0; cache < std::size(caches); cache++) {
    for (uint64_t outcome = 0; outcome < std::size(outcomes); outcome++) {
      events.emplace_back(fmt::format("{}-{}", caches[cache], outcomes[outcome]),
                          cache | (outcome % 3) << 8 | (outcome / 3) << 16);
    }
  }
  return events;
}

bool set_terms(PerfEvent& event, const std::string& source, const std::string& terms) {
  for (const std::string& term : split(terms, ',')) {
    const std::vector<std::string> sides = split(term, '=');
    const auto value = sides.size() == 2 ? parse_number<uint64_t>(sides[1], any_base) : 1;
    if (sides.size() > 2 || !value) return false;
    if (set_event_field(event, source, sides[0], *value)) continue;
    const std::string meaning = read_line(source_path(source, "events/" + term));
    if (meaning.empty() || !set_terms(event, source, meaning)) return false;
  }
  return true;
}

std::optional<PerfEvent> source_event(const std::string& source, const std::string& terms) {
  const std::optional<uint32_t> type = event_source(source);
  PerfEvent event{.type = type.value_or(0)};
  if (!type || !set_terms(event, source, terms)) return std::nullopt;
  return event;
}

std::vector<std::string> sources_of(const std::string& event) {
  std::vector<std::string> sources = list_folder(event_sources);
  std::erase_if(sources, [&](const std::string& source) {
    return !read_file(source_path(source, "events/" + event));
  });
  return sources;
}

std::optional<PerfEvent> find_plain_event(const std::string& name) {
  if (name.empty()) return std::nullopt;
  for (const GenericEvent& event : generic) {
    if (name == event.name || name == event.alias) return PerfEvent{event.type, event.config};
  }
  for (const auto& [spelling, config] : cache_events()) {
    if (name == spelling) return PerfEvent{PERF_TYPE_HW_CACHE, config};
  }
  if (const auto code = parse_number<uint64_t>(name.substr(1), 16); code && name.front() == 'r') {
    return PerfEvent{PERF_TYPE_RAW, *code};
  }
  if (const std::vector<std::string> parts = split(name, '/'); parts.size() > 1) {
    return parts.size() == 3 && parts[2].empty() ? source_event(parts[0], parts[1]) : std::nullopt;
  }
  const std::vector<std::string> sources = sources_of(name);
  if (sources.size() > 1) {  // one of them alone would give only a part of the count
    throw Error(fmt::format("`{}` is an event of {} sources: {}", name, sources.size(),
                            fmt::join(sources, " ")),
                fmt::format("name each by itself, as in `{}/{}/`", sources.front(), name));
  }
  if (!sources.empty()) return source_event(sources.front(), name);
  PerfEvent event;
  const auto encode = reinterpret_cast<bool (*)(const char*, PerfEvent*)>(
      load_module("processor_events", "encode_processor_event"));
  return encode(name.c_str(), &event) ? std::optional(event) : std::nullopt;
}

}  // namespace

std::span<const GenericEvent> generic_events() { return generic; }

std::optional<PerfEvent> find_event(const std::string& name) {
  const bool only_user = name.ends_with(":u"), only_kernel = name.ends_with(":k");
  // libpfm4 reads the modifiers of its own names, since "NAME:u:c=1:k" counts in both modes.
  if ((!only_user && !only_kernel) || name.find(':') != name.size() - 2)
    return find_plain_event(name);
  auto event = find_plain_event(name.substr(0, name.size() - 2));
  if (event) {
    event->exclude_kernel = only_user;
    event->exclude_user = only_kernel;
  }
  return event;
}

std::string event_step(const std::string& name) {
  const std::vector<std::string> parts = split(name.substr(0, name.find(':')), '/');
  const bool has_source = parts.size() > 1;
  for (const std::string& source : has_source ? std::vector{parts[0]} : sources_of(parts[0])) {
    for (const std::string& term : split(parts[has_source ? 1 : 0], ',')) {
      const std::string path = source_path(source, "events/" + term);
      const std::string scale = read_line(path + ".scale");
      if (scale.empty() || scale == "1") continue;
      const std::string unit = read_line(path + ".unit");
      return unit.empty() ? scale : fmt::format("{} {}", scale, unit);
    }
  }
  return "";
}

std::vector<std::string> event_names() {
  std::vector<std::string> names;
  for (const GenericEvent& event : generic) {
    const bool counts_nothing =
        event.type == software &&
        (event.config == PERF_COUNT_SW_DUMMY || event.config == PERF_COUNT_SW_BPF_OUTPUT);
    if (!counts_nothing) names.emplace_back(event.name);
  }
  for (const auto& event : cache_events()) names.push_back(event.first);
  for (const std::string& source : list_folder(event_sources)) {
    for (const std::string& event : list_folder(source_path(source, "events"))) {
      // The others are notes on an event, such as its unit.
      if (event.find('.') == std::string::npos) names.push_back(source + "/" + event + "/");
    }
  }
  return names;
}

std::optional<uint32_t> event_source(const std::string& name) {
  return parse_number<uint32_t>(read_line(source_path(name, "type")));
}

bool set_event_field(PerfEvent& event, const std::string& source, const std::string& field,
                     uint64_t value) {
  const bool is_whole_word = field == "config" || field == "config1" || field == "config2";
  // "config1:0-7,32-35": the word, and the bits that take the value from its lowest bit up.
  const std::vector<std::string> place = split(
      is_whole_word ? field + ":0-63" : read_line(source_path(source, "format/" + field)), ':');
  uint64_t* word = place[0] == "config"    ? &event.config
                   : place[0] == "config1" ? &event.config1
                   : place[0] == "config2" ? &event.config2
                                           : nullptr;
  if (word == nullptr) return false;
  for (const uint32_t bit : expand_ranges(place.back())) {
    *word = (*word & ~(uint64_t{1} << bit)) | (value & 1) << bit;
    value >>= 1;
  }
  return value == 0;
}

perf_event_attr attributes_of(const PerfEvent& event) {
  perf_event_attr attributes{.type = event.type, .size = sizeof attributes, .config = event.config};
  attributes.config1 = event.config1;
  attributes.config2 = event.config2;
  attributes.exclude_user = event.exclude_user;
  attributes.exclude_kernel = event.exclude_kernel;
  attributes.sample_period = event.period;
  attributes.freq = event.is_frequency;
  // Otherwise hardware events take turns, and their samples silently cover only a part of the time.
  attributes.pinned =
      event.period != 0 && event.type != PERF_TYPE_SOFTWARE && event.type != PERF_TYPE_BREAKPOINT;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;  // CpuEvents watches this time
  return attributes;
}

Descriptor open_event(const perf_event_attr& attributes, int pid, int cpu) {
  return Descriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

std::vector<uint32_t> expand_ranges(const std::string& text) {
  std::vector<uint32_t> numbers;
  for (const std::string& range : split(text, ',')) {
    const auto first = leading_number<uint32_t>(range);
    if (!first) continue;
    const uint32_t last = labelled_number<uint32_t>(range, "-").value_or(*first);
    for (uint32_t number = *first; number <= last; number++) numbers.push_back(number);
  }
  return numbers;
}

std::vector<uint32_t> list_cpus(const std::string& list) {
  std::vector<uint32_t> cpus = expand_ranges(read_line("/sys/devices/system/cpu/" + list));
  if (cpus.empty()) throw Error("cannot read this machine's CPUs from /sys", "mount /sys");
  return cpus;
}

Error needs_root() {
  if (geteuid() != 0)
    return Error("tracing the kernel needs root",
                 "run it with sudo, or on a recording with --replay FILE");
  if (std::optional<Error> lockdown = find_lockdown()) return *lockdown;
  return Error("the kernel does not let this process trace it",
               "in a container, give it CAP_SYS_ADMIN (docker run --privileged)");
}

}  // namespace corescope
