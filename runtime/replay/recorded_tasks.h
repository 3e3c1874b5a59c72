// The name and the process of each thread. An event carries only its thread's id, and the
// recording's own table has only the last name of each, so both are followed through the
// scheduler's events.
#pragma once

#include <unordered_map>

#include "runtime/replay/recording.h"

namespace corescope {

class RecordedTasks {
 public:
  // Until this is called, no event is telling and no task is known.
  void follow(Recording& recording);

  EventIds telling_events() const;
  // What an event says holds while its probes run, except a new name: that holds after them.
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
  std::unordered_map<uint32_t, Task> tasks_;
};

// Zero past the record's end.
template <typename T>
T field_at(std::string_view record, size_t offset) {
  T value{};
  if (offset < record.size()) record.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace corescope
