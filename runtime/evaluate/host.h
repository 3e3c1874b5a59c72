// What the evaluator needs from the run around it, which is either a live trace or a replay.
#pragma once

#include <string>
#include <string_view>

#include "frontend/program/abi.h"
#include "runtime/maps/map_store.h"
#include "runtime/maps/run_clock.h"

namespace corescope {

// By default, `pid`, `tid`, `cpu` and `comm` describe corescope itself. A replay overrides them to
// describe the recorded event that is being handled.
class Host : public RunClock {
 public:
  virtual MapStore& map(uint32_t index) = 0;
  virtual Value call_service(uint32_t index, const Value& inputs) = 0;
  virtual void lose(uint32_t site, Loss cause) = 0;
  virtual void count_script_loss(size_t index, uint64_t doubt) = 0;
  virtual void request_exit(int status) = 0;
  // The evaluator asks this in loops, so that a signal can end a loop that would never end by
  // itself.
  virtual bool interrupted() = 0;
  virtual void watch_returns(bool /*is_on*/) {}  // only a live run has probes to remove

  virtual uint32_t pid();
  virtual uint32_t tid();
  virtual uint32_t process_of(uint32_t /*tid*/) { return 0; }  // only a recording knows
  virtual uint32_t cpu();
  virtual std::string comm();
  virtual std::string_view context();  // the raw record of a replayed tracepoint
};

}  // namespace corescope
