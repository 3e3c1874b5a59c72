#include "runtime/recordings/firings.h"

#include <utility>

namespace corescope::recording {

void put_firing(std::string& out, const Task& task, std::span<const RecordDraft> records) {
  size_t room = 5 * longest_number + task.name.size();
  for (const RecordDraft& record : records) room += 2 * longest_number + record.values().size();
  put_spelled(out, room, [&](char* at) {
    for (const uint32_t number : {task.cpu, task.pid, task.tid}) at = spell_number(at, number);
    at = spell_number(spell_text(at, task.name), records.size());
    for (const RecordDraft& record : records) {
      at = spell_text(spell_number(at, record.event), record.values());
    }
    return at;
  });
}

std::string firings_chunk(std::span<const uint64_t> times, std::string_view firings) {
  std::string steps;
  put_spelled(steps, times.size() * longest_number, [&](char* at) {
    uint64_t last = 0;
    for (const uint64_t time : times) {
      at = spell_signed(at, static_cast<int64_t>(time - std::exchange(last, time)));
    }
    return at;
  });
  std::string chunk;
  put_text(chunk, steps);
  return chunk.append(firings);
}

FiringReader::FiringReader(std::string_view chunk, size_t events)
    : rest_(chunk), times_(take_text(rest_)), events_(events) {}

bool FiringReader::next(Firing& firing) {
  constexpr size_t longest_name = 15;
  if (times_.remaining() == 0) return false;
  firing.time = time_ += static_cast<uint64_t>(take_signed(times_));
  for (uint32_t* number : {&firing.task.cpu, &firing.task.pid, &firing.task.tid}) {
    *number = take_below(rest_, uint64_t{1} << 32);
  }
  firing.task.name = take_text(rest_).substr(0, longest_name);
  firing.records.clear();
  for (uint64_t count = rest_.leb128(); count > 0; --count) {
    Record& record = firing.records.emplace_back();
    record.event = take_below(rest_, events_);
    record.values = take_text(rest_);
  }
  return true;
}

}  // namespace corescope::recording
