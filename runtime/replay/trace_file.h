// A recording's file, in trace-cmd's format (module/trace_file.cpp) or in perf's (perf_data.cpp).
//
// libtracecmd keeps every page that it has read, and crashes on some damaged files. So the events
// of an open file are only ever read by forked children, a batch each, whose memory ends with them.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>

namespace corescope {

// The header of one event in a Batch. The event's record follows it, padded to a multiple of 8
// bytes.
struct RecordedEvent {
  uint64_t time;
  uint32_t cpu;
  uint32_t size;

  size_t stride() const { return sizeof *this + (size + size_t{7}) / 8 * 8; }
  std::string_view record() const { return {reinterpret_cast<const char*>(this + 1), size}; }
};

// perf notes each thread's name and process in records of its own. They are replayed as events with
// an id that no tracepoint has. A field is zero where the record says nothing.
struct ThreadNews {
  static constexpr uint16_t id = 0;

  uint32_t id_and_flags = id;  // these two fields start every record
  uint32_t tid = 0;
  uint32_t process = 0;
  uint32_t parent = 0;  // the thread whose name this one inherits
  std::array<char, 16> name{};
};

// So are perf's samples of a timer or a counter, the call chain that follows an event, and the
// changes to what a process has mapped.
struct SampleNews {
  static constexpr uint16_t id = 0xffff;

  uint32_t id_and_flags = id;
  uint32_t tid = 0;
};

// The words of the chain follow it.
struct StackNews {
  static constexpr uint16_t id = 0xfffe;

  uint32_t id_and_flags = id;
  uint32_t tid = 0;
};

// The path of the file follows it. Without one, the process has been forked or has called exec.
struct MappingNews {
  static constexpr uint16_t id = 0xfffd;

  uint32_t id_and_flags = id;
  uint32_t process = 0;
  uint32_t parent = 0;  // after a fork
  uint32_t build_id_size = 0;
  uint64_t start = 0, length = 0, offset = 0;
  uint64_t inode = 0;  // 0 if there is a build id
  std::array<char, 24> build_id{};
};

// What a file of perf has besides the fields of tracepoints.
struct Sampling {
  bool has_samples = false;
  uint64_t frequency = 0;  // 0 if they are taken by a count
  bool lacks_cpus = false;
  bool lacks_other_threads = false;  // it was recorded for a command or with -p, and not with -a
  bool has_kernel_stacks = false, has_user_stacks = false;
};

using EventIds = std::bitset<1 << 16>;

// A part of the file's events. It lies in memory that is shared with the child that fills it, and
// starts as all zeros.
struct Batch {
  static constexpr size_t most_streams = 1 << 16;  // a stream is one CPU of one buffer
  static constexpr size_t bytes = size_t{8} << 20;
  static constexpr size_t largest_record = size_t{1} << 20;

  EventIds wanted;

  // These fields describe all of the file that has been read so far, including events that are not
  // wanted.
  EventIds seen;
  uint64_t first_time, last_time;
  uint64_t lost;         // by the recorder, where it says how many
  uint64_t silent_gaps;  // places where it does not
  bool has_started, has_ended;
  // Where the next batch starts. For trace-cmd it is an offset in each stream, or 0 once that
  // ended.
  std::array<uint64_t, most_streams> next_offsets;

  size_t used;
  alignas(RecordedEvent) std::array<char, bytes + largest_record> events;  // in the order of time
};

class TraceFile {
 public:
  virtual ~TraceFile() = default;

  virtual uint32_t cpus() const = 0;
  virtual std::string busy_cpus() const = 0;  // for each CPU, '1' if it has an event, else '0'
  virtual std::string uname() const = 0;      // "Linux HOST RELEASE PROCESSOR", or empty
  virtual uint32_t long_size() const = 0;     // in the kernel
  virtual uint32_t page_size() const = 0;
  virtual std::string clock() const = 0;
  virtual std::string statistics() const = 0;  // the kernel's per_cpu/*/stats files
  virtual std::string header() const = 0;      // as file version 6 lays it out
  virtual Sampling sampling() const { return {}; }
  virtual bool read(Batch& batch) const = 0;  // false if the file is damaged
};

// Exported as "corescope_open_recording". Gives null for a file that is cut or damaged.
using OpenRecording = TraceFile*(const char* path);

}  // namespace corescope
