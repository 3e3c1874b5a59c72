// Finds the stacks of an event of trace-cmd or perf. Both have them in a record of their own, which
// is the next one on the event's CPU.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/replay/recording.h"

namespace corescope {

class RecordedStacks {
 public:
  // An event's stacks are looked for only so far behind it, among the events of all CPUs.
  static constexpr size_t reach = size_t{256} << 10;

  explicit RecordedStacks(Recording& recording);

  uint16_t id() const { return id_; }  // of the records that hold stacks
  // `following` are the events after one on `cpu`. Gives its frames as 64-bit words, or nothing if
  // the recorder has lost them.
  std::optional<std::string> frames(std::string_view following, uint32_t cpu, bool is_user) const;

 private:
  uint16_t id_ = StackNews::id;
  uint32_t count_offset_ = 0, frames_offset_ = 0;  // in ftrace's record
  uint32_t long_size_;
};

}  // namespace corescope
