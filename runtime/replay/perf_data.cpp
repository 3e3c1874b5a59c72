// The format is described in the kernel's tools/perf/Documentation/perf.data-file-format.txt. A
// header leads to the attributes of the events, to the records, and after those to optional parts
// called features, one of which has the tracepoints' formats. When perf writes to a pipe, the
// attributes and the features come as records too.
//
// perf copies each CPU's buffer to the file in turn, so the records are not in the order of time,
// and a file can be larger than memory. So a first pass cuts the records into chunks and notes the
// span of time in each. A batch then reads only the chunks that can hold its earliest events.
//
// With `perf record -z`, most records are packed in one zstd stream, whose pieces are records
// themselves. We unpack the stream into memory, and treat it as if it followed the file's end.
#include "runtime/replay/perf_data.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "runtime/replay/perf_records.h"
#include "system/base/byte_reader.h"
#include "system/base/loadable_modules.h"
#include "system/base/zstd/stream.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

constexpr std::string_view perf_magic = "PERFILE2";
constexpr std::string_view big_endian_perf_magic = "2ELIFREP";
constexpr std::string_view ancient_perf_magic = "PERFFILE";

constexpr size_t perf_chunk_bytes = size_t{64} << 10;  // no record is larger
constexpr size_t largest_perf_part = size_t{256} << 20;
constexpr uint64_t most_unpacked_bytes = uint64_t{2} << 30;
constexpr uint32_t most_perf_cpus = 8192;

// The kinds of record that perf adds to the kernel's.
enum PerfOwnRecord : uint32_t {
  attributes_record = 64,
  formats_record = 66,         // its data follows it
  hardware_trace_record = 71,  // likewise
  threads_record = 73,
  feature_record = 80,
  compressed_record = 81,
  aligned_compressed_record = 83,
};

enum PerfFeature : uint32_t {
  formats_feature = 1,
  release_feature = 4,
  processor_feature = 6,
  cpu_count_feature = 7,
  folder_feature = 24,
};

struct FilePart {
  uint64_t offset, size;
};

// What follows the magic and the header's size, unless the file came through a pipe.
struct PerfFileHeader {
  uint64_t attributes_size;
  FilePart attributes, records, unused;
  uint64_t features;  // the first 64 of 256 bits, each for one feature
};

struct PerfChunk {
  FilePart part;
  uint64_t first_time = UINT64_MAX;
  uint64_t last_time = 0;
};

// An event's time and its offset. Two events of the same time keep their order in the file.
using Turn = std::pair<uint64_t, uint64_t>;

// The events of one chunk that wait for their turn.
class WaitingEvents {
 public:
  struct Event {
    Turn turn;
    uint32_t cpu;
    uint32_t start, size;  // of its record
  };

  void add(Turn turn, uint32_t cpu, std::string_view record, std::string_view following = "") {
    events_.push_back({turn, cpu, static_cast<uint32_t>(records_.size()),
                       static_cast<uint32_t>(record.size() + following.size())});
    records_.append(record).append(following);
  }
  // They are in order already, unless the chunk spans two of the CPUs' buffers.
  void sort() {
    if (!std::ranges::is_sorted(events_, {}, &Event::turn)) {
      std::ranges::sort(events_, {}, &Event::turn);
    }
  }

  bool empty() const { return taken_ == events_.size(); }
  const Event& next() const { return events_[taken_]; }
  std::string_view take_record() {
    const Event& event = events_[taken_++];
    return {&records_[event.start], event.size};
  }

 private:
  std::vector<Event> events_;
  std::string records_;
  size_t taken_ = 0;
};

// Every tracepoint's record starts with its id, two bytes of flags and the thread's id.
uint16_t tracepoint_id_of(const TracepointSample& sample) {
  return sample.fields.empty() ? SampleNews::id : ByteReader(sample.fields).read<uint16_t>();
}

uint32_t kernel_tid_of(const TracepointSample& sample) {
  return sample.fields.empty() ? sample.tid : ByteReader(sample.fields, 4).read<uint32_t>();
}

template <typename News>
std::string_view record_of(const News& news) {
  return {reinterpret_cast<const char*>(&news), sizeof news};
}

class PerfData : public TraceFile {
 public:
  explicit PerfData(Descriptor file) : file_(std::move(file)) {
    struct stat status{};
    fstat(file_.get(), &status);
    file_size_ = status.st_size;
    index_records(read_header());
    is_unpacked_ = true;
    index_records({file_size_, unpacked_size_});
    std::ranges::sort(chunks_, {}, &PerfChunk::first_time);
    if (!decoder_.has_tracepoints()) {
      if (decoder_.sampling().has_samples) return;
      throw Error("it holds neither tracepoints nor samples with their times",
                  "record some, as with `perf sched record` or `perf record -g`");
    }
    if (formats_.empty()) throw Error("it lacks the formats of its tracepoints");
    // The formats start with trace-cmd's magic, a version, the byte order and two sizes.
    ByteReader sizes(formats_);
    sizes.c_string();
    long_size_ = sizes.skip(1).read<uint8_t>();
    page_size_ = sizes.read<uint32_t>();
  }

  bool skips_hits() const { return decoder_.skips_hits(); }

  bool has_other_samples() const { return decoder_.has_other_samples(); }

  Sampling sampling() const override {
    Sampling sampling = decoder_.sampling();
    sampling.lacks_other_threads = lacks_other_threads_;
    return sampling;
  }
  uint32_t cpus() const override { return busy_cpus_.size(); }
  std::string busy_cpus() const override { return busy_cpus_; }
  std::string uname() const override {
    return processor_.empty() ? "" : fmt::format("Linux - {} {}", release_, processor_);
  }
  uint32_t long_size() const override { return long_size_; }
  uint32_t page_size() const override { return page_size_; }
  std::string clock() const override { return "perf"; }
  std::string statistics() const override { return ""; }
  // Older versions of perf end before the table of task names, so we add an empty one.
  std::string header() const override {
    return formats_.empty() ? "" : formats_ + std::string(sizeof(uint64_t), '\0');
  }

  bool read(Batch& batch) const override {
    // The turn of the last event that was handed out is all that one batch passes to the next.
    fill(batch, {batch.next_offsets[0], batch.next_offsets[1]});
    batch.has_started = true;
    batch.has_ended = batch.used < Batch::bytes;
    if (batch.has_ended) batch.last_time = last_time_;
    batch.first_time = first_time_;
    batch.seen = seen_;
    // Since Linux 6.0, perf ends the file with totals that count the same losses again.
    batch.lost = std::max(lost_in_buffers_, lost_by_totals_);
    batch.silent_gaps = throttlings_;
    return true;
  }

 private:
  std::string read_part(FilePart part) const {
    const bool is_in_file = part.offset < file_size_;
    const uint64_t offset = is_in_file ? part.offset : part.offset - file_size_;
    const uint64_t end = is_in_file ? file_size_ : unpacked_size_;
    if (offset > end || part.size > end - offset) throw ReadPastEnd();
    if (part.size > largest_perf_part) throw Error("a part of its header is over 256 MB");
    std::string bytes(part.size, '\0');
    const int source = is_in_file ? file_.get() : unpacked_.get();
    if (part.size != 0 && pread(source, bytes.data(), part.size, static_cast<off_t>(offset)) !=
                              static_cast<ssize_t>(part.size)) {
      throw ReadPastEnd();
    }
    return bytes;
  }

  template <typename Plain>
  Plain read_at(uint64_t offset) const {
    return ByteReader(read_part({offset, sizeof(Plain)})).read<Plain>();
  }

  // Gives the place of the records.
  FilePart read_header() {
    constexpr uint64_t pipe_header_size = 16;
    const std::string magic = read_part({0, perf_magic.size()});
    if (magic == big_endian_perf_magic) throw Error("it is from a big-endian machine");
    if (magic != perf_magic) throw Error("it is in the format that perf gave up in 2012");
    if (read_at<uint64_t>(magic.size()) == pipe_header_size) {
      return {pipe_header_size, file_size_ - pipe_header_size};
    }

    const auto header = read_at<PerfFileHeader>(pipe_header_size);
    if (header.records.offset > file_size_ ||
        header.records.size > file_size_ - header.records.offset) {
      throw ReadPastEnd();
    }
    if (header.records.size == 0) throw Error("perf did not finish writing it");
    if (header.attributes_size <= sizeof(FilePart)) throw ReadPastEnd();
    const std::string attributes = read_part(header.attributes);
    uint64_t id_bytes = 0;
    for (ByteReader reader(attributes); reader.remaining() > 0;) {
      const std::string_view event = reader.bytes(header.attributes_size - sizeof(FilePart));
      const std::string ids = read_part(reader.read<FilePart>());
      if ((id_bytes += ids.size()) > file_size_) throw ReadPastEnd();  // the lists overlap
      decoder_.add_event(event, ids);
    }
    // After the records comes the place of each feature that the header lists.
    uint64_t place = header.records.offset + header.records.size;
    for (uint32_t feature = 0; feature <= folder_feature; ++feature) {
      if ((header.features >> feature & 1) == 0) continue;
      add_feature(feature, read_part(read_at<FilePart>(place)));
      place += sizeof(FilePart);
    }
    return header.records;
  }

  void add_feature(uint64_t feature, std::string_view bytes) {
    // A string has its padded length in front.
    if (feature == release_feature) release_ = ByteReader(bytes, 4).c_string();
    if (feature == processor_feature) processor_ = ByteReader(bytes, 4).c_string();
    if (feature == formats_feature) formats_ = bytes;
    if (feature == cpu_count_feature) have_cpus(ByteReader(bytes).read<uint32_t>());
    if (feature == folder_feature) {
      throw Error("its events are spread over several files", "record without --threads");
    }
  }

  void have_cpus(uint64_t count) {
    if (count > most_perf_cpus) throw Error("it claims more than 8192 CPUs");
    if (count > busy_cpus_.size()) busy_cpus_.resize(count, '0');
  }

  // Calls `visit(record, offset)` for each whole record that `part` starts with, and gives their
  // size. `visit` gives the size of any data that follows its record, which is counted in too.
  template <typename Visit>
  uint64_t visit_records(FilePart part, const Visit& visit) const {
    const std::string bytes = read_part(part);
    ByteReader reader(bytes);
    while (reader.remaining() >= sizeof(perf_event_header)) {
      const size_t start = reader.position();
      const auto header = reader.read<perf_event_header>();
      if (header.size < sizeof header) throw ReadPastEnd();
      if (header.size - sizeof header > reader.remaining()) return start;
      const PerfRecord record{header, reader.bytes(header.size - sizeof header)};
      if (const uint64_t trailing = visit(record, part.offset + start); trailing != 0) {
        return reader.position() + std::min(trailing, file_size_);
      }
    }
    return reader.position();
  }

  void index_records(FilePart rest) {
    while (rest.size > 0) {
      PerfChunk chunk{.part = {rest.offset, 0}};
      const uint64_t size =
          visit_records({rest.offset, std::min<uint64_t>(rest.size, perf_chunk_bytes)},
                        [&](const PerfRecord& record, uint64_t offset) {
                          chunk.part.size += record.header.size;
                          if (const std::optional<uint64_t> time = note_event(record)) {
                            chunk.first_time = std::min(chunk.first_time, *time);
                            chunk.last_time = std::max(chunk.last_time, *time);
                          }
                          return note_other_record(record, offset + record.header.size);
                        });
      if (size == 0 || size > rest.size) throw ReadPastEnd();
      if (chunk.first_time <= chunk.last_time) chunks_.push_back(chunk);
      rest = {rest.offset + size, rest.size - size};
    }
  }

  // Gives the record's time if it is one that a replay can see.
  std::optional<uint64_t> note_event(const PerfRecord& record) {
    const std::optional<TracepointSample> sample = decoder_.tracepoint_sample(record);
    if (!sample) {
      if (const auto change = decoder_.thread_change(record)) return change->time;
      if (const auto change = decoder_.mapping_change(record)) return change->time;
      return std::nullopt;
    }
    first_time_ = has_samples_ ? std::min(first_time_, sample->time) : sample->time;
    last_time_ = std::max(last_time_, sample->time);
    has_samples_ = true;
    seen_[tracepoint_id_of(*sample)] = true;
    have_cpus(uint64_t{sample->cpu} + 1);
    busy_cpus_[sample->cpu] = '1';
    // A thread that is exiting has id -1, and one outside perf's namespace has id 0.
    if (static_cast<int32_t>(sample->tid) > 0 && sample->tid != kernel_tid_of(*sample)) {
      kernel_tids_[sample->tid] = kernel_tid_of(*sample);
    }
    return sample->time;
  }

  // Gives the size of the data that follows the record, at `end`.
  uint64_t note_other_record(const PerfRecord& record, uint64_t end) {
    constexpr uint16_t dropped_by_filter = 1 << 15;
    ByteReader body(record.body);
    const uint32_t type = record.header.type;
    if (type == PERF_RECORD_LOST) lost_in_buffers_ += body.skip(8).read<uint64_t>();
    if (type == PERF_RECORD_LOST_SAMPLES && (record.header.misc & dropped_by_filter) == 0) {
      lost_by_totals_ += body.read<uint64_t>();
    }
    if (type == PERF_RECORD_THROTTLE) ++throttlings_;
    // It lists the threads to record, and -1 stands for all.
    if (type == threads_record)
      lacks_other_threads_ = body.read<uint64_t>() != 0 && body.read<int32_t>() > 0;
    if (type == compressed_record) unpack(record.body);
    if (type == aligned_compressed_record) unpack(body.bytes(body.read<uint64_t>()));
    if (type == attributes_record) {
      const auto size = ByteReader(record.body, offsetof(perf_event_attr, size)).read<uint32_t>();
      const std::string_view attributes = body.bytes(size);
      decoder_.add_event(attributes, body.bytes(body.remaining()));
    }
    if (type == feature_record) {
      const auto feature = body.read<uint64_t>();
      if (feature != formats_feature) add_feature(feature, body.bytes(body.remaining()));
    }
    if (type == formats_record) {
      formats_ = read_part({end, body.read<uint32_t>()});
      return formats_.size();
    }
    return type == hardware_trace_record ? body.read<uint64_t>() : 0;
  }

  void unpack(std::string_view packed) {
    if (is_unpacked_) throw ReadPastEnd();  // the stream cannot hold a piece of itself
    if (!zstd_) {
      reinterpret_cast<StartZstd*>(load_module("zstd_stream", "corescope_start_zstd"))(zstd_);
      unpacked_ = Descriptor(memfd_create("perf.data", MFD_CLOEXEC));
    }
    const auto keep = [&](std::string_view bytes) {
      if ((unpacked_size_ += bytes.size()) > most_unpacked_bytes) {
        throw Error("it is compressed, and over 2 GB when unpacked", "record without -z");
      }
      if (write(unpacked_.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
        throw Error(fmt::format("there is no room to unpack it: {}", strerror(errno)));
      }
    };
    if (!zstd_(packed, keep)) throw ReadPastEnd();
  }

  // If perf ran in a PID namespace, its own records have other ids than the tracepoints, which
  // scripts see. Samples have both. This gives 0 for a thread of which there is no sample.
  uint32_t kernel_tid(uint32_t tid) const {
    if (kernel_tids_.empty()) return tid;
    const auto found = kernel_tids_.find(tid);
    return found != kernel_tids_.end() ? found->second : 0;
  }

  // One record can be two events. Records lie 8 bytes apart or more, so the second gets the next
  // turn.
  void add_events(const PerfRecord& record, uint64_t offset, Turn done, const EventIds& wanted,
                  WaitingEvents& events) const {
    const auto add = [&](uint64_t time, uint32_t cpu, auto... bytes) {
      const Turn turn{time, offset++};
      if (time <= last_time_ && turn > done) events.add(turn, cpu, bytes...);
    };
    if (const auto sample = decoder_.tracepoint_sample(record)) {
      if (!wanted[tracepoint_id_of(*sample)]) return;
      add(sample->time, sample->cpu,
          sample->fields.empty() ? record_of(SampleNews{.tid = kernel_tid(sample->tid)})
                                 : sample->fields);
      if (wanted[StackNews::id] && sample->chain) {
        add(sample->time, sample->cpu, record_of(StackNews{}), *sample->chain);
      }
      return;
    }
    if (const auto change =
            wanted[ThreadNews::id] ? decoder_.thread_change(record) : std::nullopt) {
      ThreadNews news{.tid = kernel_tid(change->tid),
                      .process = kernel_tid(change->pid),
                      .parent = kernel_tid(change->parent_tid)};
      change->name.copy(news.name.data(), news.name.size() - 1);
      add(change->time, 0, record_of(news));
    }
    if (auto change = wanted[MappingNews::id] ? decoder_.mapping_change(record) : std::nullopt) {
      change->news.process = kernel_tid(change->news.process);
      change->news.parent = kernel_tid(change->news.parent);
      add(change->time, 0, record_of(change->news), change->path);
    }
  }

  WaitingEvents events_after(Turn done, const PerfChunk& chunk, const EventIds& wanted) const {
    WaitingEvents events;
    if (chunk.last_time < done.first) return events;
    visit_records(chunk.part, [&](const PerfRecord& record, uint64_t offset) {
      add_events(record, offset, done, wanted, events);
      return 0;
    });
    events.sort();
    return events;
  }

  void append_next(WaitingEvents& events, Batch& batch) const {
    const WaitingEvents::Event& event = events.next();
    const RecordedEvent head{std::max(event.turn.first, first_time_), event.cpu, event.size};
    std::tie(batch.next_offsets[0], batch.next_offsets[1]) = event.turn;
    memcpy(&batch.events[batch.used], &head, sizeof head);
    events.take_record().copy(&batch.events[batch.used + sizeof head], head.size);
    batch.used += head.stride();
    batch.last_time = head.time;
  }

  // Merges the chunks. One is read only once the merge has come to its first time.
  void fill(Batch& batch, Turn done) const {
    std::vector<std::unique_ptr<WaitingEvents>> heap;  // the earliest is on top
    const auto is_later = [](const auto& left, const auto& right) {
      return left->next().turn > right->next().turn;
    };
    auto chunk = batch.wanted.none() ? chunks_.end() : chunks_.begin();
    for (batch.used = 0; batch.used < Batch::bytes;) {
      if (chunk != chunks_.end() &&
          (heap.empty() || chunk->first_time <= heap.front()->next().turn.first)) {
        heap.push_back(std::make_unique<WaitingEvents>(events_after(done, *chunk++, batch.wanted)));
      } else if (!heap.empty()) {
        std::ranges::pop_heap(heap, is_later);
        append_next(*heap.back(), batch);
      } else {
        break;
      }
      if (heap.back()->empty()) {
        heap.pop_back();
      } else {
        std::ranges::push_heap(heap, is_later);
      }
    }
  }

  Descriptor file_;
  uint64_t file_size_ = 0;
  ZstdStream zstd_;
  Descriptor unpacked_;
  uint64_t unpacked_size_ = 0;
  bool is_unpacked_ = false;

  PerfRecordDecoder decoder_;
  std::string formats_, release_, processor_, busy_cpus_;
  uint32_t long_size_ = sizeof(uint64_t), page_size_ = 4096;

  std::vector<PerfChunk> chunks_;  // sorted by their first times
  EventIds seen_;
  bool has_samples_ = false;
  bool lacks_other_threads_ = false;
  uint64_t first_time_ = 0, last_time_ = 0;
  uint64_t lost_in_buffers_ = 0, lost_by_totals_ = 0, throttlings_ = 0;
  std::unordered_map<uint32_t, uint32_t> kernel_tids_;
};

}  // namespace

bool starts_like_perf_data(std::string_view bytes) {
  return bytes.starts_with(perf_magic) || bytes.starts_with(big_endian_perf_magic) ||
         bytes.starts_with(ancient_perf_magic);
}

std::unique_ptr<TraceFile> open_perf_data(Descriptor file, const std::string& name) {
  std::unique_ptr<PerfData> data;
  try {
    data = std::make_unique<PerfData>(std::move(file));
  } catch (const ReadPastEnd&) {
    throw Error(fmt::format("the recording {} is cut short or damaged", name));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot replay {}: {}", name, error.what()), error.help);
  }
  if (data->skips_hits()) {
    warn_about_file(fmt::format("{} holds only a sample of its tracepoints' hits", name),
                    "for whole counts, record with `-c 1`");
  }
  if (data->has_other_samples()) {
    warn_about_file(
        fmt::format("{} has samples of several events, and `profile` sees only the first", name),
        "record one event at a time");
  }
  return data;
}

}  // namespace corescope
