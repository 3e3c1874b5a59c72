// A dwell map that probes write. A handler works on one copy of it, in which each key's current
// state has been given its time up to one common instant.
//
// A `zero` in user space does not touch the totals in the kernel, since it would race with the
// probes. It keeps the copy as a *baseline*, which later reads subtract: a total of 5 s at the
// `zero` and of 7 s now reads as 2 s.
#pragma once

#include <memory>
#include <unordered_map>

#include "frontend/program/program.h"
#include "runtime/maps/map_store.h"
#include "runtime/maps/run_clock.h"

namespace corescope {

class DwellMap : public MapStore {
 public:
  // `host` tells the instant at which the copy is read.
  DwellMap(const Map& map, RunClock& host, std::unique_ptr<MapStore> kernel)
      : aggregation_(map.value.aggregation()), host_(host), kernel_(std::move(kernel)) {}

  void take_copy();
  // A service has changed the map, so the next read takes a new copy.
  void forget_copy() { is_stale_ = true; }

  std::optional<Value> get(const Value& key) override;
  bool set(const Value& key, const Value& value) override;
  bool erase(const Value& key) override;
  std::vector<MapEntry> entries() override;
  size_t size() override { return copy().size(); }
  void clear() override;
  void zero() override;

 private:
  using Cells = std::unordered_map<Value, Words, ValueHash>;

  const Cells& copy();
  Words settled(const Value& key, Words cells);

  const Aggregation& aggregation_;
  RunClock& host_;
  std::unique_ptr<MapStore> kernel_;
  Cells copy_;
  bool is_stale_ = true;
  Cells baselines_;
};

}  // namespace corescope
