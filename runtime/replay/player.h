// A run over a file of --record. Every block runs in the evaluator, at the time and in the thread
// of its recorded firing.
#pragma once

#include <map>

#include "runtime/replay/stored_reads.h"
#include "runtime/run/runner.h"

namespace corescope {

class Player : public Runner {
 public:
  Player(const Program& program, const RunOptions& options, SharedMemory& memory, Printer& printer,
         StoredRun& file, const StoredReads& reads);

  int run() override;

  Value call_service(uint32_t index, const Value& inputs) override;
  uint64_t clock(int clock_id) override;
  uint64_t elapsed() override { return now_ - from_; }
  uint32_t pid() override { return task_.pid; }
  uint32_t tid() override { return task_.tid; }
  uint32_t process_of(uint32_t tid) override {
    return tid < processes_.size() ? processes_[tid] : 0;
  }
  uint32_t cpu() override { return task_.cpu; }
  std::string comm() override { return task_.name; }
  void request_exit(int status) override;
  std::vector<LossRecord> losses() override;

 private:
  struct Listener {
    const Handler* handler;
    uint32_t hook;
  };
  struct StoredValue {
    uint32_t field = 0;
    std::string_view bytes;
    bool was_read = false;
  };

  void begin();
  void advance(uint64_t time);
  bool play(const recording::Firing& firing);
  void open(const recording::Record& record, uint64_t time);
  bool concerns_picked_process(const recording::Event& event) const;
  Value decoded(const StoredValue& value) const;

  StoredRun& file_;
  const recording::Contents& contents_;
  const StoredReads& reads_;
  std::vector<std::vector<Listener>> listeners_;  // by event
  std::vector<uint32_t> processes_;               // by tid

  std::optional<uint32_t> begin_event_, end_event_;  // only if the script repeats the recorded run

  uint64_t from_, origin_;
  uint64_t now_;  // since the start of the recorded run
  bool has_begun_ = false;
  std::optional<int> exit_status_;
  bool defers_exit_;
  uint64_t played_ = 0;

  recording::Task task_;
  std::vector<StoredValue> values_;  // of the record at hand
  uint64_t values_time_ = 0;
  std::map<uint32_t, uint64_t> unanswered_;  // by question

  // The record of `end`, which is copied because `end` runs after the last chunk has gone.
  std::string last_values_;
  recording::Task last_task_;
  uint64_t last_time_ = 0;
};

}  // namespace corescope
