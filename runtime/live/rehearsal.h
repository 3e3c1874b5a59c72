// Many scripts report only in `end`. So that there is something to draw meanwhile, --live rehearses
// those blocks: it runs them on copies of their maps. A rehearsal shows what the script would print
// if it ended now, and changes nothing. It runs no command, ends no run and counts no loss.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "runtime/maps/local_map.h"
#include "runtime/run/runner.h"

namespace corescope {

class Rehearsal : private Host {
 public:
  explicit Rehearsal(Runner& run);

  // Whether there is anything to rehearse, and the last rehearsal has been paid for with a pause.
  bool is_due();
  // Runs the blocks, which print to the run's printer.
  void perform();
  // The map as the last rehearsal left it, or null if that did not use it.
  MapStore* result(uint32_t index);

 private:
  void add_block(Handler block, uint32_t hook);

  MapStore& map(uint32_t index) override { return *copies_.at(index); }
  // Only reads of the kernel's memory still come here.
  Value call_service(uint32_t index, const Value& inputs) override {
    return run_.call_service(index, inputs);
  }
  void lose(uint32_t /*site*/, Loss /*cause*/) override {}
  void count_script_loss(size_t /*index*/, uint64_t /*doubt*/) override {}
  void request_exit(int /*status*/) override {}
  bool interrupted() override;
  uint64_t clock(int clock_id) override { return run_.clock(clock_id); }
  uint64_t elapsed() override { return run_.elapsed(); }

  Runner& run_;
  std::vector<std::pair<Handler, uint32_t>> blocks_;  // each with its hook
  std::vector<uint32_t> maps_;
  std::map<uint32_t, std::unique_ptr<LocalMap>> copies_;
  uint64_t started_at_ = 0;
  uint64_t pause_until_ = 0;
};

}  // namespace corescope
