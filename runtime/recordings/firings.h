// The firings of a recording, as a FIRE chunk holds them.
//
// A firing is one run of a probe: a time, a CPU and a thread, and a *record* for each event that it
// has raised. One context switch may have the records `thread:off_cpu` and `thread:on_cpu`. A
// record is a list of values, each with the number of its field.
//
// The times of a chunk come first, and then the rest. Times hardly repeat and the rest nearly
// always does, so they compress better apart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/recordings/contents.h"

namespace corescope::recording {

struct Task {
  uint32_t cpu = 0, pid = 0, tid = 0;
  std::string name;
};

// What it takes to write the values of a field, worked out once for millions of them.
struct FieldSpelling {
  FieldSpelling(uint32_t index, const Type& type);

  uint32_t index;
  uint32_t room;  // the most that a value takes, with its index and its size
  bool is_scalar, is_time;
  const Type* type;
};

// What a writer has gathered of a record. Its values are already encoded, by `add`.
class RecordDraft {
 public:
  uint32_t event = 0;

  // `bytes` has the address of a value for each of the fields.
  void add(std::span<const FieldSpelling> fields, const char* const* bytes, uint64_t now);
  std::string_view values() const { return {room_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  std::vector<char> room_;
  size_t size_ = 0;
};

// Appends all of a firing but its time.
void put_firing(std::string& out, const Task& task, std::span<const RecordDraft> records);
// The content of a chunk. `firings` has one firing for each time.
std::string firings_chunk(std::span<const uint64_t> times, std::string_view firings);

struct Record {
  uint32_t event = 0;
  std::string_view values;  // for `each_value`
};

struct Firing {
  uint64_t time = 0;  // since the recorded run started
  Task task;
  std::vector<Record> records;
};

// Everything here throws Error. The chunk must outlive the reader and the records.
class FiringReader {
 public:
  FiringReader(std::string_view chunk, size_t events);
  bool next(Firing& firing);  // false at the end

 private:
  ByteReader rest_;
  ByteReader times_;
  size_t events_;
  uint64_t time_ = 0;
};

// Calls `visit(field, bytes)` for each value of a record. `take_value` reads the bytes.
template <typename Visit>
void each_value(const Record& record, size_t fields, const Visit& visit) {
  for (ByteReader in(record.values); in.remaining() > 0;) {
    const auto field = static_cast<uint32_t>(take_below(in, fields));
    visit(field, take_text(in));
  }
}

}  // namespace corescope::recording
