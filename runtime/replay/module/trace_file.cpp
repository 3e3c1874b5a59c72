#include "runtime/replay/trace_file.h"

#include <sched.h>
#include <sys/mman.h>
#define _TRACE_FS_H  // keeps out tracefs.h, which is not valid C++
#include <trace-cmd.h>

#include <cstring>
#include <queue>

#include "system/base/files.h"
#include "system/base/loadable_modules.h"
#include "system/base/owned.h"

// The library exports these for trace-cmd itself, and its public header has nothing like them.
extern "C" {
struct tracecmd_output;
tracecmd_output* tracecmd_copy(tracecmd_input* input, const char* path, int up_to, int version,
                               const char* compression);
void tracecmd_output_close(tracecmd_output* output);
const char* tracecmd_get_cpustats(tracecmd_input* input);
const char* tracecmd_get_uname(tracecmd_input* input);
int tracecmd_long_size(tracecmd_input* input);
int tracecmd_page_size(tracecmd_input* input);
const char* tracecmd_get_trace_clock(tracecmd_input* input);
tep_record* tracecmd_read_cpu_last(tracecmd_input* input, int cpu);

int tracefs_set_tracing_dir(const char* folder);  // of tracefs.h
}

namespace corescope {
namespace {

using Input = Owned<tracecmd_input, tracecmd_close>;
using Record = Owned<tep_record, tracecmd_free_record>;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

class LibraryFile : public TraceFile {
 public:
  LibraryFile(std::string path, Input top) : path_(std::move(path)) {
    buffers_.push_back(std::move(top));
  }

  // The buffers that `trace-cmd record -B` makes.
  bool open_instances() {
    for (int index = 0; index < tracecmd_buffer_instances(top()); ++index) {
      if (!buffers_.emplace_back(tracecmd_buffer_instance_handle(top(), index))) return false;
    }
    return buffers_.size() * cpus() <= Batch::most_streams;
  }

  uint32_t cpus() const override { return tep_get_cpus(tracecmd_get_tep(top())); }
  std::string uname() const override { return text_of(tracecmd_get_uname(top())); }
  uint32_t long_size() const override { return tracecmd_long_size(top()); }
  uint32_t page_size() const override { return tracecmd_page_size(top()); }
  std::string clock() const override { return text_of(tracecmd_get_trace_clock(top())); }
  std::string statistics() const override { return text_of(tracecmd_get_cpustats(top())); }

  std::string busy_cpus() const override {
    std::string marks(cpus(), '0');
    for (const Input& buffer : buffers_) {
      for (size_t cpu = 0; cpu < marks.size(); ++cpu) {
        if (Record(tracecmd_read_cpu_first(buffer.get(), static_cast<int>(cpu)))) marks[cpu] = '1';
      }
    }
    return marks;
  }

  // The library keeps no format file's text, but it can convert a header to the plain version 6.
  std::string header() const override {
    constexpr int up_to_task_names = 7;  // TRACECMD_FILE_CMD_LINES
    const Input input(tracecmd_open_head(path_.c_str(), TRACECMD_FL_LOAD_NO_PLUGINS));
    const Descriptor copy(memfd_create("header", MFD_CLOEXEC));
    const std::string path = "/proc/self/fd/" + std::to_string(copy.get());
    tracecmd_output* output =
        input ? tracecmd_copy(input.get(), path.c_str(), up_to_task_names, 6, "none") : nullptr;
    if (output == nullptr) return "";
    tracecmd_output_close(output);
    return read_file(path).value_or("");
  }

  bool read(Batch& batch) const override {
    const size_t cpu_count = cpus();
    std::vector<Record> heads(buffers_.size() * cpu_count);
    using Turn = std::pair<uint64_t, size_t>;  // a time and a stream
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (size_t stream = 0; stream < heads.size(); ++stream) {
      tracecmd_input* buffer = buffers_[stream / cpu_count].get();
      if (!batch.has_started) {
        heads[stream].reset(tracecmd_read_cpu_first(buffer, static_cast<int>(stream % cpu_count)));
      } else if (const uint64_t offset = batch.next_offsets[stream]; offset != 0) {
        heads[stream].reset(tracecmd_read_at(buffer, offset, nullptr));
        if (!heads[stream] || heads[stream]->offset != offset) return false;
      }
      if (heads[stream]) turns.emplace(heads[stream]->ts, stream);
    }
    if (!std::exchange(batch.has_started, true) && !turns.empty()) {
      batch.first_time = turns.top().first;
    }

    batch.used = 0;
    for (size_t bytes_read = 0; !turns.empty() && bytes_read < Batch::bytes;) {
      const size_t stream = turns.top().second;
      turns.pop();
      const Record record = std::move(heads[stream]);
      constexpr int common_fields = 8;
      if (record->size < common_fields || size_t(record->size) > Batch::largest_record / 2) {
        return false;
      }
      bytes_read += add(*record, batch);

      tracecmd_input* buffer = buffers_[stream / cpu_count].get();
      const int cpu = static_cast<int>(stream % cpu_count);
      heads[stream].reset(tracecmd_read_data(buffer, cpu));
      if (heads[stream]) {
        turns.emplace(heads[stream]->ts, stream);
        continue;
      }
      // At a damaged page, the library acts as if the stream had ended.
      const Record last(tracecmd_read_cpu_last(buffer, cpu));
      if (!last || last->offset != record->offset) return false;
    }
    for (size_t stream = 0; stream < heads.size(); ++stream) {
      batch.next_offsets[stream] = heads[stream] ? heads[stream]->offset : 0;
    }
    batch.has_ended = turns.empty();
    return true;
  }

 private:
  tracecmd_input* top() const { return buffers_.front().get(); }

  static size_t add(const tep_record& record, Batch& batch) {
    if (record.missed_events > 0) batch.lost += record.missed_events;
    if (record.missed_events < 0) ++batch.silent_gaps;
    // The clocks of two CPUs can differ a little, and a script's time must not run backwards.
    batch.last_time = std::max<uint64_t>(batch.last_time, record.ts);
    const RecordedEvent event{batch.last_time, static_cast<uint32_t>(record.cpu),
                              static_cast<uint32_t>(record.size)};
    uint16_t id = 0;
    memcpy(&id, record.data, sizeof id);
    batch.seen[id] = true;
    if (batch.wanted[id]) {
      memcpy(&batch.events[batch.used], &event, sizeof event);
      memcpy(&batch.events[batch.used + sizeof event], record.data, event.size);
      batch.used += event.stride();
    }
    return event.stride();
  }

  std::string path_;
  std::vector<Input> buffers_;
};

}  // namespace

CORESCOPE_EXPORT TraceFile* corescope_open_recording(const char* path) {
  tracecmd_set_loglevel(TEP_LOG_NONE);
  // Writing a header looks into tracefs, and would mount it for the whole machine.
  tracefs_set_tracing_dir("/dev/null");
  Input top(tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS));
  if (!top) return nullptr;
  auto file = std::make_unique<LibraryFile>(path, std::move(top));
  return file->open_instances() ? file.release() : nullptr;
}

}  // namespace corescope
