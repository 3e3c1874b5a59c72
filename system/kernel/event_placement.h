// Decides on which CPUs a perf event is opened, and as what. perf decides in the same way.
//
// Most events can be counted on every CPU. Two files in the folder of an event's source, under
// /sys/bus/event_source/devices, say otherwise:
//
//   cpus      The source is one kind of core of a hybrid processor, and these are its CPUs.
//   cpumask   The source counts for a whole package, as an energy meter does. The file names one
//             CPU of each package. Opened on every CPU, the same count would be read many times.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "system/kernel/perf_event.h"
#include "system/kernel/perf_events.h"

namespace corescope {

class EventPlacement {
 public:
  explicit EventPlacement(const PerfEvent& event, const std::string& sources = event_sources);

  // What to open on this CPU, or nothing if the event is not counted there. The lists are read
  // afresh each time, because the kernel keeps offline CPUs out of them.
  std::optional<PerfEvent> on(uint32_t cpu) const;
  // Those of `cpus` on which the event is counted.
  std::vector<uint32_t> among(std::vector<uint32_t> cpus) const;

 private:
  struct Part {
    PerfEvent event;
    std::string cpu_list;  // the path of a `cpus` or `cpumask` file
  };

  PerfEvent event_;
  std::vector<Part> parts_;  // empty if `event_` can be opened on every CPU
};

}  // namespace corescope
