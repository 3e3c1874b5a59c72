// A run over a recording. Every probe runs in the evaluator, and time is that of the events:
// `begin` is at the first, `end` at the last, and an interval ticks exactly on its multiples
// between them.
#pragma once

#include "runtime/replay/perf_names.h"
#include "runtime/replay/recorded_stacks.h"
#include "runtime/replay/recorded_tasks.h"
#include "runtime/run/runner.h"

namespace corescope {

class Replayer : public Runner {
 public:
  Replayer(const Program& program, const RunOptions& options, SharedMemory& memory,
           Printer& printer, Recording& recording, PerfNames* names);

  int run() override;

  Value call_service(uint32_t index, const Value& inputs) override;
  uint64_t clock(int /*clock_id*/) override { return now_; }
  uint64_t elapsed() override { return now_ - start_; }
  uint32_t pid() override;
  uint32_t tid() override { return tid_; }
  uint32_t process_of(uint32_t tid) override { return tasks_.process(tid).value_or(0); }
  uint32_t cpu() override { return cpu_; }
  std::string comm() override;
  std::string_view context() override { return record_; }
  std::vector<LossRecord> losses() override;

 private:
  struct Listener {
    const Handler* handler;
    uint32_t hook;
  };

  void begin(uint64_t time);
  bool replay(const Batch& batch);
  size_t replay_events(std::string_view events, size_t end);
  void advance(uint64_t time);
  void warn_of_silent_probes(const EventIds& seen);
  void warn_of_unknown_threads();
  void warn(Span span, const std::string& message);

  Recording& recording_;
  RecordedTasks tasks_;
  PerfNames* names_;                      // null for a file of trace-cmd
  std::optional<RecordedStacks> stacks_;  // if the script reads any
  std::string held_back_;       // the end of the last batch, whose stacks may be in the next
  std::string_view following_;  // the events after the current one
  std::vector<std::vector<Listener>> listeners_;  // by event id

  bool has_begun_ = false;
  uint64_t start_ = 0, now_ = 0, tick_due_ = 0;
  uint32_t tid_ = 0, cpu_ = 0;  // of the last event
  std::string_view record_;
  uint64_t lost_ = 0, silent_gaps_ = 0;
  bool has_guessed_pid_ = false;
  bool has_given_name_ = false;
};

}  // namespace corescope
