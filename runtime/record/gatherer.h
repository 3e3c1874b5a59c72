// Puts the messages of the taps together again as firings, and holds those until they fill a chunk.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/record/address_names.h"
#include "runtime/record/taps.h"
#include "runtime/recordings/firings.h"

namespace corescope {

class Gatherer {
 public:
  // `origin` is the reading of the boot clock at which the run started.
  Gatherer(const Taps& taps, AddressNames& names, uint64_t origin)
      : taps_(taps), names_(names), origin_(origin), record_of_block_(taps.messages.size()) {}

  // Values are given by the addresses of their bytes, as frontend/types/layout.h has them.
  // `tick` is the time at which the run has last begun to handle its timers.
  void start(uint32_t message, std::span<const char* const> values, uint64_t tick);
  void read(const Taps::Read& read, const char* value);

  size_t bytes() const { return firings_.size(); }
  struct Batch {
    std::string chunk;  // empty if there was no firing
    uint64_t last_time = 0;
  };
  // Call this only between two firings.
  Batch take_all();
  // This leaves the newer half, before which a tick may yet have to be put.
  Batch take_older_half() { return take(times_.size() / 2); }

 private:
  struct OpenRecord {
    size_t last_rank = 0;
    size_t argument_bytes = 0;
  };

  void add(recording::RecordDraft& record, const Taps::Saved& saved, const char* value);
  std::optional<size_t> continued(const Taps::Start& start) const;
  void close_firing();
  Batch take(size_t count);

  const Taps& taps_;
  AddressNames& names_;
  uint64_t origin_;

  // The firing at hand. Only the first `used_` records belong to it; the rest keep their memory.
  uint64_t time_ = 0;
  uint64_t tick_ = 0;  // 0 unless it is an interval's
  recording::Task task_;
  std::vector<recording::RecordDraft> records_;
  size_t used_ = 0;
  std::vector<OpenRecord> states_;
  size_t read_bytes_ = 0;
  recording::RecordDraft draft_;
  std::vector<uint32_t> record_of_block_;

  std::vector<uint64_t> times_;
  std::vector<size_t> starts_;  // of each firing in `firings_`
  std::string firings_;
  size_t settled_ = 0;  // how many firings lie before the last tick, with that tick
};

}  // namespace corescope
