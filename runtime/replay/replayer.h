// A run over a recording. Every probe runs in the evaluator, and time is that of the events:
// `begin` is at the first, `end` at the last, and an interval ticks exactly on its multiples
// between them.
#pragma once

#include "runtime/replay/recorded_tasks.h"
#include "runtime/run/runner.h"

namespace corescope {

class Replayer : public Runner {
 public:
  Replayer(const Program& program, const RunOptions& options, SharedMemory& memory,
           Printer& printer, Recording& recording);

  int run() override;

  Value call_service(uint32_t index, const Value& inputs) override;
  uint64_t clock(int /*clock_id*/) override { return now_; }
  uint64_t elapsed() override { return now_ - start_; }
  uint32_t pid() override;
  uint32_t tid() override { return tid_; }
  uint32_t process_of(uint32_t tid) override { return tasks_.process(tid).value_or(0); }
  uint32_t cpu() override { return cpu_; }
  std::string comm() override { return tasks_.name(tid_, cpu_); }
  std::string_view context() override { return record_; }
  std::vector<LossRecord> losses() override;

 private:
  struct Listener {
    const Handler* handler;
    uint32_t hook;
  };

  void begin(uint64_t time);
  bool replay(const Batch& batch);
  void advance(uint64_t time);
  void warn_of_silent_probes(const EventIds& seen);
  void warn_of_unknown_threads();
  void warn(Span span, const std::string& message);

  Recording& recording_;
  RecordedTasks tasks_;
  std::vector<std::vector<Listener>> listeners_;  // by event id

  bool has_begun_ = false;
  uint64_t start_ = 0, now_ = 0, tick_due_ = 0;
  uint32_t tid_ = 0, cpu_ = 0;  // of the last event
  std::string_view record_;
  uint64_t lost_ = 0, silent_gaps_ = 0;
  bool has_guessed_pid_ = false;
};

}  // namespace corescope
