// A dwell map that probes write. Its totals only grow, and a handler sees one copy of it, settled
// at one instant. `zero` changes nothing in the kernel: it keeps that copy as a baseline to
// subtract.
#pragma once

#include <memory>
#include <unordered_map>

#include "frontend/program/program.h"
#include "runtime/maps/map_store.h"
#include "runtime/maps/run_clock.h"

namespace corescope {

class DwellMap : public MapStore {
 public:
  // `host` tells the instant.
  DwellMap(const Map& map, RunClock& host, std::unique_ptr<MapStore> kernel)
      : aggregation_(map.value.aggregation()), host_(host), kernel_(std::move(kernel)) {}

  void take_copy();
  // A service has changed the map, so the next read takes a new copy.
  void forget_copy() { is_stale_ = true; }

  std::optional<Value> get(const Value& key) override;
  bool set(const Value& key, Value value) override;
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
