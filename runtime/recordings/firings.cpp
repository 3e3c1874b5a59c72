#include "runtime/recordings/firings.h"

#include <utility>

namespace corescope::recording {

FieldSpelling::FieldSpelling(uint32_t index, const Type& type)
    : index(index),
      room(2 * longest_number + longest_spelling(type)),
      is_scalar(type.is_scalar()),
      is_time(recording::is_time(type)),
      type(&type) {}

// A value has its size in front, so that a reader can skip one whose type it does not know. Nearly
// every size fits one byte, which is reserved first and filled in afterwards.
void RecordDraft::add(std::span<const FieldSpelling> fields, const char* const* bytes,
                      uint64_t now) {
  size_t longest = size_;
  for (const FieldSpelling& field : fields) longest += field.room;
  if (room_.size() < longest) room_.resize(longest);
  char* end = room_.data() + size_;
  for (const FieldSpelling field : fields) {
    char* const size_at = spell_number(end, field.index);
    char* const value = size_at + 1;
    end = field.is_scalar ? spell_scalar(value, *bytes++, field.is_time ? now : 0)
                          : spell_laid_out(value, *field.type, *bytes++, now);
    if (const size_t size = end - value; size < 0x80) {
      *size_at = static_cast<char>(size);
    } else {
      end = spell_text(size_at, std::string(value, size));
    }
  }
  size_ = end - room_.data();
}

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
