#include "runtime/recordings/firings.h"

#include <utility>

namespace corescope::recording {

// A value has its size in front, so that a reader can skip one whose type it does not know. Nearly
// every size fits one byte, which is reserved first and filled in afterwards.
void RecordDraft::add(uint32_t field, const Type& type, const char* bytes, uint64_t now) {
  put_number(values, field);
  values += '\0';
  const size_t start = values.size();
  put_laid_out(values, type, bytes, now);
  const size_t size = values.size() - start;
  if (size < 0x80) {
    values[start - 1] = static_cast<char>(size);
    return;
  }
  std::string spelled;
  put_number(spelled, size);
  values.replace(start - 1, 1, spelled);
}

void put_firing(std::string& out, const Task& task, std::span<const RecordDraft> records) {
  for (const uint32_t number : {task.cpu, task.pid, task.tid}) put_number(out, number);
  put_text(out, task.name);
  put_number(out, records.size());
  for (const RecordDraft& record : records) {
    put_number(out, record.event);
    put_text(out, record.values);
  }
}

std::string firings_chunk(std::span<const uint64_t> times, std::string_view firings) {
  std::string steps;
  uint64_t last = 0;
  for (const uint64_t time : times) {
    put_signed(steps, static_cast<int64_t>(time - std::exchange(last, time)));
  }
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
    firing.records.push_back({static_cast<uint32_t>(take_below(rest_, events_)), take_text(rest_)});
  }
  return true;
}

}  // namespace corescope::recording
