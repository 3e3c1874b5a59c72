#include "runtime/replay/replay.h"

#include "runtime/recordings/chunks.h"
#include "runtime/replay/foreign_limits.h"
#include "runtime/replay/perf_data.h"
#include "runtime/replay/replayer.h"
#include "runtime/replay/stored_source.h"
#include "runtime/symbols/symbols.h"
#include "system/binaries/elf_file.h"
#include "system/kernel/tracepoint_format.h"

namespace corescope {
namespace {

class RecordedSource : public RecordingSource {
 public:
  explicit RecordedSource(const std::string& path) : recording_(path), limits_(recording_) {}

  Kernel& kernel() override { return recording_; }
  Interposer& interposer() override { return limits_; }

  // The ids are those of the recorded machine, so there is nothing to look up.
  void find_target(Target& target, const std::optional<std::string>& /*command*/) override {
    if (target.tid == 0) return;
    target.pid = target.tid;
    target.pids = {target.tid};
  }

  void load(const Program& program, const RunOptions& /*options*/,
            const std::function<void()>& /*compiled*/) override {
    memory_.emplace(program);
  }

  std::unique_ptr<Runner> make_runner(const Program& program, const RunOptions& options,
                                      Printer& printer, Symbols& symbols) override {
    symbols.use_recording(recording_.kallsyms());
    if (recording_.clock() == "perf") {
      struct stat status{};
      stat(recording_.path().c_str(), &status);
      symbols.use_recording(names_.emplace(recording_.machine().release, status.st_mtime),
                            recording_.sampling().has_samples);
    }
    return std::make_unique<Replayer>(program, options, memory_.value(), printer, recording_,
                                      names_ ? &*names_ : nullptr);
  }

  RecordingSummary summary() override {
    RecordingSummary summary{.format = recording_.clock() == "perf" ? "perf" : "trace-cmd"};
    std::map<uint16_t, uint64_t> counts;
    uint64_t lost = 0;
    recording_.read(EventIds().set(), [&](const Batch& batch) {
      for (size_t at = 0; at < batch.used;) {
        const auto& event = *reinterpret_cast<const RecordedEvent*>(&batch.events[at]);
        at += event.stride();
        ++counts[field_at<uint16_t>(event.record(), 0)];
      }
      summary.length = batch.last_time - batch.first_time;
      lost = std::max(batch.lost + batch.silent_gaps, recording_.events_lost());
      return true;
    });
    for (const std::string& name : recording_.tracepoints("*")) {
      summary.events["tracepoint:" + name] =
          counts[tracepoint_id(recording_.tracepoint_format(name).value_or(""))];
    }
    if (recording_.sampling().has_samples) summary.events["profile"] = counts[SampleNews::id];
    if (lost != 0) summary.losses.push_back("the recorder lost events: " + std::to_string(lost));
    return summary;
  }

 private:
  Recording recording_;
  ForeignLimits limits_;
  std::optional<SharedMemory> memory_;
  std::optional<PerfNames> names_;
};

}  // namespace

std::unique_ptr<RecordingSource> events_of_recording(const std::string& path) {
  Descriptor file = open_regular_file(path);
  std::string start(recording::signature.size(), '\0');
  if (file && pread(file.get(), start.data(), start.size(), 0) > 0 &&
      start == recording::signature) {
    return events_of_stored_run(std::move(file), path);
  }
  return std::make_unique<RecordedSource>(path);
}

bool starts_like_recording(std::string_view bytes) {
  return bytes.starts_with(Recording::magic) || starts_like_perf_data(bytes) ||
         bytes.starts_with(recording::signature);
}

}  // namespace corescope
