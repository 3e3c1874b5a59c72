// A run on the running kernel. Attaching takes time, so every probe first tests a word of shared
// memory, called the gate, and does nothing while that is closed. Opening and closing the gate
// starts and stops all probes together.
#pragma once

#include "runtime/attach/attach.h"
#include "runtime/maps/dwell_map.h"
#include "runtime/maps/windowed_map.h"
#include "runtime/run/loaded_object.h"
#include "runtime/run/ring.h"
#include "runtime/run/runner.h"
#include "runtime/run/target_process.h"
#include "runtime/run/watchdog.h"

namespace corescope {

class Tracer : public Runner {
 public:
  // `object` is null if the program needs no kernel.
  Tracer(const Program& program, const RunOptions& options, const LoadedObject* object,
         SharedMemory& memory, Printer& printer, Kernel& kernel, TargetProcess& target);

  // Detaching can be slow, so the probes stay attached until the tracer is destroyed.
  int run() override;

  Value call_service(uint32_t index, const Value& inputs) override;
  void request_exit(int status) override;
  bool interrupted() override;
  void watch_returns(bool is_on) override { attachments_.watch_returns(is_on); }
  uint64_t clock(int clock_id) override;
  uint64_t elapsed() override;
  std::vector<LossRecord> losses() override;

 private:
  void open_maps();
  void with_maps(const std::vector<uint32_t>& maps, const std::function<void()>& work) override;

  void attach();
  void watch_for_end();
  void start();
  void run_iterators(bool of_library);
  void follow();
  void close_gate();
  void stop();

  void wait_for_outputs(uint64_t deadline);
  void drain();
  bool run_outputs(std::string_view outputs);
  void drain_during(const std::function<void()>& work);

  uint64_t instant() const;
  uint64_t skipped(size_t entry) const;
  void count_skips();
  void warn(std::string_view message);

  const LoadedObject* object_;
  TargetProcess& target_;
  Attachments attachments_;
  std::optional<Ring> ring_;
  std::optional<ProgramBarrier> barrier_;
  std::vector<WindowedMap*> windows_;  // by map; null for a map of another kind
  std::vector<DwellMap*> dwells_;

  bool probes_may_run_ = false;
  bool is_draining_ = false;
  bool is_waiting_ = false;         // in drain_during
  bool outputs_need_maps_ = false;  // some output uses a window or a dwell
  uint64_t nap_ = 0;                // while outputs keep coming, how long they are left to gather
  uint64_t held_instant_ = 0;       // while a handler reads a dwell
  std::vector<uint64_t> skips_before_, skips_;
  std::map<int, uint64_t> clock_offsets_;  // from CLOCK_BOOTTIME, for a clock that stands still
  uint64_t stopped_clock_reads_ = 0;
  std::optional<Watchdog> watchdog_;  // last, so that its thread ends before the rest goes
};

}  // namespace corescope
