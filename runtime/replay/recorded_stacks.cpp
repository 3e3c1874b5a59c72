#include "runtime/replay/recorded_stacks.h"

#include <linux/perf_event.h>

#include "runtime/replay/recorded_tasks.h"
#include "system/kernel/tracepoint_format.h"

namespace corescope {
namespace {

// A call chain of perf has marks between its addresses, which say whose the following ones are.
std::string part_of_chain(std::string_view record, uint64_t wanted) {
  std::string frames;
  uint64_t context = 0;
  for (size_t at = sizeof(StackNews); at + sizeof(uint64_t) <= record.size();
       at += sizeof(uint64_t)) {
    const auto word = field_at<uint64_t>(record, at);
    if (word >= PERF_CONTEXT_MAX) {
      context = word;
    } else if (context == wanted) {
      frames += record.substr(at, sizeof word);
    }
  }
  return frames;
}

}  // namespace

RecordedStacks::RecordedStacks(Recording& recording) : long_size_(recording.machine().long_size) {
  const std::optional<std::string> text = recording.tracepoint_format("ftrace:kernel_stack");
  if (!text || recording.clock() == "perf") return;
  const TracepointFormat format = parse_tracepoint_format(*text);
  id_ = format.id;
  for (const FormatField& field : format.fields) {
    if (field.name == "size") count_offset_ = field.offset;
    if (field.name == "caller") frames_offset_ = field.offset;
  }
}

std::optional<std::string> RecordedStacks::frames(std::string_view following, uint32_t cpu,
                                                  bool is_user) const {
  for (size_t at = 0; at < std::min(following.size(), reach);) {
    const auto& event = *reinterpret_cast<const RecordedEvent*>(&following[at]);
    at += event.stride();
    if (event.cpu != cpu) continue;
    const std::string_view record = event.record();
    if (field_at<uint16_t>(record, 0) != id_) break;
    if (id_ == StackNews::id) {
      return part_of_chain(record, is_user ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL);
    }
    std::string frames;
    size_t place = frames_offset_;
    for (auto count = field_at<uint32_t>(record, count_offset_);
         count > 0 && place + long_size_ <= record.size(); --count, place += long_size_) {
      frames.append(record.substr(place, long_size_)).append(sizeof(uint64_t) - long_size_, '\0');
    }
    return frames;
  }
  return std::nullopt;
}

}  // namespace corescope
