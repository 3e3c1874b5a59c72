// Tracks the name and the process of each thread in a recording. An event carries only its thread's
// id, and the recording's own table has only the last name of each thread. So both are learned from
// the scheduler's events as they go by.
#pragma once

#include <cstring>

#include "runtime/replay/recording.h"
#include "system/base/open_hash.h"

namespace corescope {

class RecordedTasks {
 public:
  // Starts the tracking. Without this call no events are looked at, and every thread is unknown.
  void follow(Recording& recording);

  EventIds telling_events() const;
  // Learns from one event. It is called before the event's probes run and again afterwards. Most
  // facts are taken the first time, but a rename the second, because a live probe would still see
  // the old name.
  void learn(uint16_t id, uint32_t tid, std::string_view record, bool probes_have_run);

  std::string name(uint32_t tid, uint32_t cpu) const;
  std::optional<uint32_t> process(uint32_t tid) const;

 private:
  enum class News { name, rename, exec, birth, from_perf };
  struct Clue {
    News news;
    uint32_t tid_offset, name_offset, flags_offset;
    bool is_dynamic;  // the name
  };
  struct Task {
    std::array<char, 16> name{};
    uint32_t process = 0;  // 0 if unknown
  };

  std::vector<std::vector<Clue>> clues_;  // by event id
  OpenHash<Task> tasks_;
};

// Reads a field of a record. Any part that lies past the record's end reads as zero.
template <typename T>
T field_at(std::string_view record, size_t offset) {
  T value{};
  if (offset >= record.size()) return value;
  if (record.size() - offset >= sizeof value) {
    std::memcpy(&value, &record[offset], sizeof value);  // of a constant size, so it is no call
  } else {
    record.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  }
  return value;
}

}  // namespace corescope
