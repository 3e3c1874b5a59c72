// The part of a run that is the same for every source of events: the maps in user space, the
// user-space handlers and their timers, the printing of maps at exit, and the loss report. A
// subclass, such as Tracer, adds the events and the clock.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runtime/evaluate/evaluator.h"
#include "runtime/maps/shared_memory.h"
#include "runtime/run/event_loop.h"

namespace corescope {

struct RunOptions {
  uint64_t duration = 0;  // nanoseconds; 0 for no limit
  bool quiet = false;     // no banner
  bool verbose = false;
  bool warnings = true;
  bool strict = false;       // a loss makes the exit status 3
  bool stays = false;        // even with no probe to wait for
  bool dry_run = false;      // attach, and run nothing
  bool only_checks = false;  // load, and attach nothing
  // Processes besides the target whose unwind tables are loaded before tracing starts.
  std::vector<uint32_t> unwound_pids;
};

class Runner : public Host {
 public:
  Runner(const Program& program, const RunOptions& options, SharedMemory& memory, Printer& printer,
         Kernel& kernel);

  // Runs the program from `begin` to the loss report, and gives the exit status.
  virtual int run() = 0;

  MapStore& map(uint32_t index) override { return *maps_[index]; }
  void lose(uint32_t site, Loss cause) override { ++memory_.word(loss_offset(site, cause)); }
  void count_script_loss(size_t index, uint64_t doubt) override;
  void request_exit(int status) override;
  bool interrupted() override;

  // The rest of the public methods are for observers.
  const Program& program() const { return program_; }
  const RunOptions& options() const { return options_; }
  Printer& printer() { return printer_; }
  EventLoop& events() { return events_; }
  uint64_t last_tick() const { return last_tick_; }  // when timers last ran, as `elapsed`
  virtual std::vector<LossRecord> losses();
  // Gives the status that the script has asked to exit with, or 0, and forgets it.
  int take_exit_status();
  // Calls `action` at each multiple of `period` on the clock of `elapsed`.
  void every(uint64_t period, std::function<void()> action);
  // Has `taker`, unless it is empty, finish one of Program::outputs in place of the evaluator.
  using OutputTaker = std::function<void(const char* inputs)>;
  void take_over_output(uint32_t index, OutputTaker taker) { takers_[index] = std::move(taker); }
  // Runs `work` once the maps that are printed at exit are up to date.
  void with_printed_maps(const std::function<void()>& work);
  std::vector<MapEntry> peek_at(uint32_t index);
  // Runs `work`, which uses these maps, once they are up to date.
  virtual void with_maps(const std::vector<uint32_t>& /*maps*/, const std::function<void()>& work) {
    work();
  }

 protected:
  void run_case(const Case& fired, uint32_t hook);
  // Fires each hook of this kind in user space.
  void fire(const HookKind& kind);
  void fire_signal(int number);

  // Both times are on the clock of `elapsed`. The end of --duration counts as a tick too.
  void run_next_ticks(uint64_t until);
  uint64_t next_tick() const;  // UINT64_MAX if there is none

  // Whether the script, a signal, --duration, the target's exit or a closed pipe has asked for the
  // end.
  bool should_end() const;
  void ask_to_end() { is_ending_ = true; }
  // Reports each loss that is new, or whose count has doubled since it was last reported.
  void report_losses_so_far();
  // Runs `end`, prints the maps and the losses, and gives the exit status.
  int conclude();

  const Program& program_;
  const RunOptions& options_;
  SharedMemory& memory_;
  Printer& printer_;
  std::vector<std::unique_ptr<MapStore>> maps_;  // each starts as a LocalMap
  Evaluator evaluator_;
  EventLoop events_;
  std::vector<OutputTaker> takers_{program_.outputs.size()};

 private:
  struct Timer {
    uint64_t period;
    uint64_t next;
    std::function<void()> action;
    const Case* fired = nullptr;  // for an `interval`
  };

  void add_maps(const Case& fired, std::vector<uint32_t>& maps) const;
  void run_handlers(const Case& fired, uint32_t hook);
  void set_next_tick(Timer& timer, uint64_t until);

  std::vector<Timer> timers_;
  bool is_ending_ = false;
  uint64_t concluding_since_ = 0, last_tick_ = 0;
  std::map<std::pair<std::string, uint32_t>, uint64_t> reported_;  // by cause and line
};

}  // namespace corescope
