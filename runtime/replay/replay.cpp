#include "runtime/replay/replay.h"

#include "runtime/replay/limits.h"
#include "runtime/replay/perf_data.h"
#include "runtime/replay/replayer.h"
#include "runtime/symbols/symbols.h"

namespace corescope {
namespace {

class RecordedSource : public RecordingSource {
 public:
  explicit RecordedSource(const std::string& path) : recording_(path) {}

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
    return std::make_unique<Replayer>(program, options, memory_.value(), printer, recording_);
  }

 private:
  Recording recording_;
  ReplayLimits limits_;
  std::optional<SharedMemory> memory_;
};

}  // namespace

std::unique_ptr<RecordingSource> events_of_recording(const std::string& path) {
  return std::make_unique<RecordedSource>(path);
}

bool starts_like_recording(std::string_view bytes) {
  return bytes.starts_with(Recording::magic) || starts_like_perf_data(bytes);
}

}  // namespace corescope
