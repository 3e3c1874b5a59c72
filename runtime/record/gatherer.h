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
  Gatherer(const Taps& taps, AddressNames& names, uint64_t origin);

  // Values are given by the addresses of their bytes, as frontend/types/layout.h has them.
  // `tick` is the time at which the run has last begun to handle its timers.
  void start(uint32_t message, std::span<const char* const> values, uint64_t tick);
  void read(uint32_t message, const char* value);

  // A small batch stays in the processor's cache. Only a script with an `interval` needs a large
  // one, of which the newer half is left, since a tick may yet have to be put before that.
  bool has_batch() const { return firings_.size() > size_t{has_ticks_ ? 2048U : 256U} << 10; }
  struct Batch {
    std::string chunk;  // empty if there was no firing
    uint64_t last_time = 0;
  };
  // Call this only between two firings.
  Batch take_all();
  Batch take_batch() { return take(has_ticks_ ? times_.size() / 2 : times_.size()); }

 private:
  struct OpenRecord {
    size_t last_rank = 0;
    size_t argument_bytes = 0;
  };

  // Those of a start's arguments, or of a read's targets.
  struct Fields {
    std::vector<recording::FieldSpelling> spellings;
    bool has_addresses = false;
  };

  void note_addresses(const Type& type, const char* value);
  std::optional<size_t> continued(const Taps::Start& start) const;
  void close_firing();
  Batch take(size_t count);

  const Taps& taps_;
  AddressNames& names_;
  uint64_t origin_;
  std::vector<Fields> fields_;  // by message
  bool has_ticks_ = false;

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
