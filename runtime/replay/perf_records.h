// The records of a perf.data file. Most are the kernel's own, as perf_event_open(2) describes them.
// Which fields a record has depends on the attributes of the event that made it, and a record names
// that event by an id. All that is here throws Error if a record is damaged.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/replay/trace_file.h"
#include "system/base/open_hash.h"

namespace corescope {

struct PerfRecord {
  perf_event_header header;
  std::string_view body;  // what follows the header
};

// The ids of tasks are those of perf's PID namespace.
struct TracepointSample {
  uint64_t time = 0;
  uint32_t cpu = 0;
  uint32_t tid = 0;
  std::string_view fields;  // as the tracepoint's format lays them out; empty for a timer's sample
  std::optional<std::string_view> chain;  // 64-bit words
};

// A thread that was born or renamed. Those that ran before the recording began have time 0.
struct ThreadChange {
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  uint32_t parent_tid = 0;  // at a birth: the thread whose name it inherits
  std::string_view name;    // otherwise
};

struct MappingChange {
  uint64_t time = 0;
  MappingNews news;
  std::string_view path;
};

class PerfRecordDecoder {
 public:
  // `attributes` is a perf_event_attr of any version, and `ids` is an array of 64-bit numbers.
  void add_event(std::string_view attributes, std::string_view ids);

  bool has_tracepoints() const;
  Sampling sampling() const;
  // Whether perf has sampled several kinds of event, of which only the first fires `profile`.
  bool has_other_samples() const;
  // Whether perf kept only some of a tracepoint's hits, as its options -c and -F ask.
  bool skips_hits() const;

  // Each gives nothing for a record of another kind.
  std::optional<TracepointSample> tracepoint_sample(const PerfRecord& record) const;
  std::optional<ThreadChange> thread_change(const PerfRecord& record) const;
  std::optional<MappingChange> mapping_change(const PerfRecord& record) const;

 private:
  const perf_event_attr& first_event() const;
  bool is_profile(const perf_event_attr& event) const;
  const perf_event_attr& event_with_id(uint64_t id) const;
  const perf_event_attr& event_of_sample(std::string_view body) const;
  uint64_t time_in_trailer(std::string_view body) const;

  std::vector<perf_event_attr> events_;
  OpenHash<size_t> event_by_id_;
};

}  // namespace corescope
