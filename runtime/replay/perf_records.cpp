#include "runtime/replay/perf_records.h"

#include <algorithm>
#include <bit>

#include "system/base/byte_reader.h"

namespace corescope {
namespace {

constexpr uint64_t perf_format_lost = 1 << 4;  // PERF_FORMAT_LOST, from Linux 6.0

// The room that these optional fields take, for those that are in `present`. Each is one word.
size_t size_of_fields(uint64_t present, uint64_t fields) {
  return sizeof(uint64_t) * std::popcount(present & fields);
}

void skip_counter_values(ByteReader& sample, uint64_t format) {
  const uint64_t count = (format & PERF_FORMAT_GROUP) != 0 ? sample.read<uint64_t>() : 1;
  if (count > sample.remaining()) throw ReadPastEnd();
  sample.skip(
      size_of_fields(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  sample.skip(count *
              (sizeof(uint64_t) + size_of_fields(format, PERF_FORMAT_ID | perf_format_lost)));
}

// perf adds a dummy event, which takes no samples, to learn of mappings.
bool is_sampled(const perf_event_attr& event) {
  return event.type != PERF_TYPE_TRACEPOINT && (event.sample_type & PERF_SAMPLE_TIME) != 0 &&
         (event.type != PERF_TYPE_SOFTWARE || event.config != PERF_COUNT_SW_DUMMY);
}

}  // namespace

void PerfRecordDecoder::add_event(std::string_view attributes, std::string_view ids) {
  perf_event_attr& event = events_.emplace_back();
  attributes.copy(reinterpret_cast<char*>(&event), sizeof event);
  constexpr uint64_t needed = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
  if (event.type == PERF_TYPE_TRACEPOINT && (event.sample_type & needed) != needed) {
    throw Error("its tracepoints were recorded without their fields, times or CPUs",
                "record with `perf record -R -T --sample-cpu`");
  }
  for (ByteReader reader(ids); reader.remaining() > 0;) {
    event_by_id_[reader.read<uint64_t>()] = events_.size() - 1;
  }
}

bool PerfRecordDecoder::has_tracepoints() const {
  return std::ranges::count(events_, PERF_TYPE_TRACEPOINT, &perf_event_attr::type) != 0;
}

bool PerfRecordDecoder::is_profile(const perf_event_attr& event) const {
  const auto first = std::ranges::find_if(events_, is_sampled);
  return is_sampled(event) && event.type == first->type && event.config == first->config;
}

bool PerfRecordDecoder::has_other_samples() const {
  return std::ranges::any_of(events_, [&](const perf_event_attr& event) {
    return is_sampled(event) && !is_profile(event);
  });
}

Sampling PerfRecordDecoder::sampling() const {
  Sampling sampling;
  for (const perf_event_attr& event : events_) {
    if (is_profile(event)) {
      sampling.has_samples = true;
      sampling.frequency = event.freq != 0 ? event.sample_freq : 0;
      sampling.lacks_cpus = (event.sample_type & PERF_SAMPLE_CPU) == 0;
    }
    if ((event.sample_type & PERF_SAMPLE_CALLCHAIN) == 0) continue;
    sampling.has_kernel_stacks |= event.exclude_callchain_kernel == 0;
    sampling.has_user_stacks |= event.exclude_callchain_user == 0;
  }
  return sampling;
}

bool PerfRecordDecoder::skips_hits() const {
  return std::ranges::any_of(events_, [](const perf_event_attr& event) {
    return event.type == PERF_TYPE_TRACEPOINT && (event.freq != 0 || event.sample_period > 1);
  });
}

const perf_event_attr& PerfRecordDecoder::first_event() const {
  if (events_.empty()) throw ReadPastEnd();
  return events_.front();
}

// The records that perf itself made up have id 0, and are laid out like those of its first event.
const perf_event_attr& PerfRecordDecoder::event_with_id(uint64_t id) const {
  if (id == 0 || events_.size() == 1) return first_event();
  const size_t* found = event_by_id_.find(id);
  if (found == nullptr) throw Error("a record in it belongs to none of its events");
  return events_[*found];
}

// perf makes sure that the id is at the same place in the samples of all events.
const perf_event_attr& PerfRecordDecoder::event_of_sample(std::string_view body) const {
  const uint64_t present = first_event().sample_type;
  if ((present & PERF_SAMPLE_IDENTIFIER) != 0) {
    return event_with_id(ByteReader(body).read<uint64_t>());
  }
  if ((present & PERF_SAMPLE_ID) == 0) return first_event();
  const size_t place = size_of_fields(
      present, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
  return event_with_id(ByteReader(body, place).read<uint64_t>());
}

std::optional<TracepointSample> PerfRecordDecoder::tracepoint_sample(
    const PerfRecord& record) const {
  if (record.header.type != PERF_RECORD_SAMPLE) return std::nullopt;
  const perf_event_attr& event = event_of_sample(record.body);
  if (event.type != PERF_TYPE_TRACEPOINT && !is_profile(event)) return std::nullopt;
  const uint64_t present = event.sample_type;
  TracepointSample sample;
  ByteReader reader(record.body, size_of_fields(present, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
  if ((present & PERF_SAMPLE_TID) != 0) sample.tid = reader.skip(4).read<uint32_t>();
  sample.time = reader.read<uint64_t>();
  reader.skip(size_of_fields(present, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
  if ((present & PERF_SAMPLE_CPU) != 0) sample.cpu = static_cast<uint32_t>(reader.read<uint64_t>());
  reader.skip(size_of_fields(present, PERF_SAMPLE_PERIOD));
  if ((present & PERF_SAMPLE_READ) != 0) skip_counter_values(reader, event.read_format);
  if ((present & PERF_SAMPLE_CALLCHAIN) != 0) {
    sample.chain =
        reader.bytes(std::min<uint64_t>(reader.read<uint64_t>(), UINT32_MAX) * sizeof(uint64_t));
  }
  if (event.type != PERF_TYPE_TRACEPOINT) return sample;
  sample.fields = reader.bytes(reader.read<uint32_t>());
  if (sample.fields.empty()) throw ReadPastEnd();
  return sample;
}

// A record that is not a sample ends in some of a sample's fields, among them its time.
uint64_t PerfRecordDecoder::time_in_trailer(std::string_view body) const {
  const auto word_before_end = [&](size_t distance) {
    return ByteReader(body, body.size() - distance - sizeof(uint64_t)).read<uint64_t>();
  };
  if (first_event().sample_id_all == 0) return 0;
  uint64_t present = first_event().sample_type;
  if ((present & PERF_SAMPLE_IDENTIFIER) != 0) {
    present = event_with_id(word_before_end(0)).sample_type;
  }
  if ((present & PERF_SAMPLE_TIME) == 0) return 0;
  return word_before_end(size_of_fields(
      present, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
}

std::optional<ThreadChange> PerfRecordDecoder::thread_change(const PerfRecord& record) const {
  const uint32_t type = record.header.type;
  if (type != PERF_RECORD_COMM && type != PERF_RECORD_FORK) return std::nullopt;
  ByteReader reader(record.body);
  ThreadChange change{.time = time_in_trailer(record.body), .pid = reader.read<uint32_t>()};
  if (type == PERF_RECORD_COMM) {
    change.tid = reader.read<uint32_t>();
    change.name = reader.c_string();
  } else {
    change.tid = reader.skip(4).read<uint32_t>();  // after the parent's pid
    change.parent_tid = reader.read<uint32_t>();
  }
  return change;
}

std::optional<MappingChange> PerfRecordDecoder::mapping_change(const PerfRecord& record) const {
  constexpr uint16_t has_build_id = 1 << 14;  // PERF_RECORD_MISC_MMAP_BUILD_ID
  constexpr uint8_t longest_build_id = 20;
  const uint32_t type = record.header.type;
  const bool is_exec =
      type == PERF_RECORD_COMM && (record.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
  const bool is_mapping = type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2;
  if (!is_exec && !is_mapping && type != PERF_RECORD_FORK) return std::nullopt;
  ByteReader reader(record.body);
  MappingChange change{.time = time_in_trailer(record.body)};
  MappingNews& news = change.news;
  news.process = reader.read<uint32_t>();
  if (type == PERF_RECORD_FORK) news.parent = reader.read<uint32_t>();
  if (news.parent == news.process && !is_mapping) return std::nullopt;  // a new thread
  if (!is_mapping) return change;
  reader.skip(4);  // the tid
  for (uint64_t* word : {&news.start, &news.length, &news.offset}) *word = reader.read<uint64_t>();
  if (type == PERF_RECORD_MMAP2) {
    ByteReader identity(reader.bytes(24));
    if ((record.header.misc & has_build_id) != 0) {
      news.build_id_size = std::min(identity.read<uint8_t>(), longest_build_id);
      identity.skip(3).bytes(longest_build_id).copy(news.build_id.data(), longest_build_id);
    } else {
      news.inode = identity.skip(8).read<uint64_t>();  // after the device
    }
    reader.skip(8);  // the protection and the flags
  }
  change.path = reader.c_string();
  return change.path.empty() ? std::nullopt : std::optional(change);
}

}  // namespace corescope
