// The kernel's perf events: their names, as `perf list` shows them, and opening them.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"
#include "system/kernel/perf_event.h"

namespace corescope {

// Each kind of hardware or software that counts events has a folder in this one.
constexpr const char* event_sources = "/sys/bus/event_source/devices";

// An event that perf_event_open(2) defines for every machine.
struct GenericEvent {
  std::string_view name;
  std::string_view alias;
  uint32_t type;
  uint64_t config;
  uint64_t period;  // of a probe that gives none
};
std::span<const GenericEvent> generic_events();

// Whether or not the machine can count it.
std::optional<PerfEvent> find_event(const std::string& name);
// What one count of the event stands for, such as "2.3e-10 Joules". Empty if it is just one event.
std::string event_step(const std::string& name);
// All but those of the processor's own tables, which run to thousands.
std::vector<std::string> event_names();

// The type of a source of events such as "kprobe".
std::optional<uint32_t> event_source(const std::string& name);
// Sets a field that the source's format folder describes. False if it has none, or no room.
bool set_event_field(PerfEvent& event, const std::string& source, const std::string& field,
                     uint64_t value);

perf_event_attr attributes_of(const PerfEvent& event);
// Empty, with errno set, if the kernel refuses.
Descriptor open_event(const perf_event_attr& attributes, int pid, int cpu);

// "0-2,5" is 0, 1, 2 and 5.
std::vector<uint32_t> expand_ranges(const std::string& text);
// `list` is "online" or "possible".
std::vector<uint32_t> list_cpus(const std::string& list);

Error needs_root();

}  // namespace corescope
