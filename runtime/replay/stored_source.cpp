#include "runtime/replay/stored_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "frontend/probes/providers.h"
#include "runtime/output/names.h"
#include "runtime/replay/player.h"
#include "system/base/escape.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// Only its name tells the kind of a hook that the file fires.
bool is_recorded_sample(const Hook& hook) {
  return hook.name.starts_with("profile:") || hook.name.starts_with("software:") ||
         hook.name.starts_with("hardware:");
}

class StoredSource : public RecordingSource {
 public:
  StoredSource(Descriptor file, const std::string& path)
      : run_(std::move(file), path), reads_(run_) {
    for (const int clock : {CLOCK_BOOTTIME, CLOCK_MONOTONIC, CLOCK_TAI}) {
      fix_wall_clock(clock, run_.origin(CLOCK_REALTIME) - run_.origin(clock));
    }
    fix_local_names(run_.contents().facts);
  }

  Kernel& kernel() override { return run_; }
  Interposer& interposer() override { return reads_; }

  // The target is the recorded one, whose limit the file has already applied.
  void find_target(Target& target, const std::optional<std::string>& /*command*/) override {
    const recording::Contents& contents = run_.contents();
    Target recorded{.pids = contents.numbers("target_pids"),
                    .tid = static_cast<uint32_t>(contents.number("target_thread")),
                    .cgroup = escaped(contents.fact("target_cgroup")),
                    .cgroup_id = contents.number("target_cgroup_id"),
                    .follow_forks = contents.number("follows_forks") != 0};
    if (recorded.pids.size() == 1) recorded.pid = recorded.pids[0];
    const bool asks_for_other = (!target.pids.empty() && target.pids != recorded.pids) ||
                                (target.tid != 0 && target.tid != recorded.tid) ||
                                (target.follow_forks && !recorded.follow_forks);
    if (!asks_for_other) {
      target = std::move(recorded);
    } else if (!recorded.pids.empty() || recorded.cgroup_id != 0) {
      throw Error(fmt::format("{} has a target of its own: {}", run_.path(), target_text()),
                  "replay it without one");
    } else if (target.pids.size() != 1 || target.tid != 0 || target.follow_forks) {
      throw Error("out of a recording of the whole machine, only -p with one process can pick",
                  "record with that target instead");
    } else {
      reads_.picked_pid = target.pid = target.pids[0];
    }
  }

  void load(const Program& program, const RunOptions& /*options*/,
            const std::function<void()>& /*compiled*/) override {
    memory_.emplace(program);
  }

  std::unique_ptr<Runner> make_runner(const Program& program, const RunOptions& options,
                                      Printer& printer, Symbols& symbols) override {
    symbols.use_recording(run_, std::ranges::any_of(program.hooks, is_recorded_sample));
    return std::make_unique<Player>(program, options, memory_.value(), printer, run_, reads_);
  }

  std::optional<std::string> list(const std::string& pattern, bool verbose) override {
    const recording::Contents& contents = run_.contents();
    std::vector<ListedProbe> listed;
    for (const recording::Event& event : contents.events) {
      if (!names_event(pattern, event) && !glob_match("*:" + pattern, event.name)) continue;
      std::vector<std::string>& lines = listed.emplace_back(escaped(event.name)).arguments;
      for (const std::vector<uint32_t>* fields : {&event.arguments, &event.reads}) {
        for (const uint32_t index : *fields) {
          const recording::Field& field = contents.fields[index];
          lines.push_back(escaped(field.type.name() + " " + field.name));
        }
      }
      for (const uint32_t index : event.is_complete ? std::vector<uint32_t>() : event.filters) {
        const std::vector<std::string> conditions = split(contents.fields[index].name, '\n');
        lines.push_back(escaped(fmt::format("only where {}", fmt::join(conditions, " && "))));
      }
    }
    if (listed.empty()) throw Error(fmt::format("no recorded event matches `{}`", pattern));
    std::ranges::sort(listed, {}, &ListedProbe::name);
    return listing_of(listed, verbose);
  }

  RecordingSummary summary() override {
    const recording::Contents& contents = run_.contents();
    RecordingSummary summary{
        .format = "corescope " + contents.fact("corescope"),
        .host = contents.fact("host"),
        .started = wall_time("%F %T %z", run_.origin(CLOCK_BOOTTIME) + run_.from(), CLOCK_BOOTTIME),
        .length = run_.until() - run_.from(),
        .script = contents.fact("script"),
        .target = target_text()};
    for (size_t i = 0; i < contents.events.size(); ++i) {
      summary.events[contents.events[i].name] = run_.counts()[i];
    }
    for (const LossRecord& loss : contents.losses) summary.losses.push_back(loss.message);
    if (run_.is_cut()) summary.losses.emplace_back("the file is cut short");
    return summary;
  }

 private:
  std::string target_text() const {
    const recording::Contents& contents = run_.contents();
    std::string text = contents.fact("target_cgroup");
    if (!contents.fact("target_pids").empty()) text += "pid " + contents.fact("target_pids");
    if (contents.number("target_thread") != 0) text += ", thread " + contents.fact("target_thread");
    if (!contents.fact("target_command").empty())
      text += " (" + contents.fact("target_command") + ")";
    if (contents.number("follows_forks") != 0) text += ", with its descendants";
    return text.empty() ? "the whole machine" : escaped(text);
  }

  StoredRun run_;
  StoredReads reads_;
  std::optional<SharedMemory> memory_;
};

}  // namespace

std::unique_ptr<RecordingSource> events_of_stored_run(Descriptor file, const std::string& path) {
  return std::make_unique<StoredSource>(std::move(file), path);
}

}  // namespace corescope
