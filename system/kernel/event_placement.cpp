#include "system/kernel/event_placement.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include <algorithm>

#include "system/base/files.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

struct LimitedSource {
  uint32_t type;
  std::string cpu_list;
  bool is_kind_of_core;
};

std::vector<LimitedSource> limited_sources(const std::string& sources) {
  std::vector<LimitedSource> found;
  for (const std::string& name : list_folder(sources)) {
    for (const std::string file : {"cpus", "cpumask"}) {
      const std::string path = fmt::format("{}/{}/{}", sources, name, file);
      if (access(path.c_str(), F_OK) != 0) continue;
      const auto type = parse_number<uint32_t>(read_line(fmt::format("{}/{}/type", sources, name)));
      if (type) found.push_back({*type, path, file == "cpus"});
    }
  }
  return found;
}

}  // namespace

EventPlacement::EventPlacement(const PerfEvent& event, const std::string& sources) : event_(event) {
  const std::vector<LimitedSource> limited = limited_sources(sources);
  // The kernel hands a generic event, such as `cycles`, to the source whose type is PERF_TYPE_RAW.
  // On Intel's hybrid processors that is only the large cores, so the upper half of `config` must
  // name each CPU's own source. On ARM no source has that type, and the kernel asks each in turn.
  const bool is_generic = event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE;
  const bool must_name_cores =
      is_generic && std::ranges::count(limited, PERF_TYPE_RAW, &LimitedSource::type) != 0;
  for (const LimitedSource& source : limited) {
    if (source.type == event.type) {
      parts_.push_back({event, source.cpu_list});
    } else if (must_name_cores && source.is_kind_of_core) {
      parts_.push_back({event, source.cpu_list});
      parts_.back().event.config |= uint64_t{source.type} << PERF_PMU_TYPE_SHIFT;
    }
  }
}

std::optional<PerfEvent> EventPlacement::on(uint32_t cpu) const {
  if (parts_.empty()) return event_;
  for (const Part& part : parts_) {
    if (std::ranges::count(expand_ranges(read_line(part.cpu_list)), cpu) != 0) return part.event;
  }
  return std::nullopt;
}

std::vector<uint32_t> EventPlacement::among(std::vector<uint32_t> cpus) const {
  std::erase_if(cpus, [this](uint32_t cpu) { return !on(cpu); });
  return cpus;
}

}  // namespace corescope
