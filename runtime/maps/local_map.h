// A map that lives in this process: one that the kernel never touches, or what a windowed map's
// generations are moved into.
#pragma once

#include "frontend/program/program.h"
#include "frontend/types/aggregation.h"
#include "runtime/maps/map_store.h"
#include "runtime/maps/run_clock.h"
#include "system/base/open_hash.h"

namespace corescope {

class LocalMap : public MapStore {
 public:
  // Holds up to Map::capacity keys, or any number if that is 0. `host` tells the time.
  LocalMap(const Map& map, RunClock& host) : map_(map), host_(host) {}

  std::optional<Value> get(const Value& key) override;
  const Value* find(const Value& key) override;
  bool set(const Value& key, const Value& value) override;
  bool erase(const Value& key) override;
  std::vector<MapEntry> entries() override;
  size_t size() override { return entries_.size(); }
  void clear() override { entries_.clear(); }
  void zero() override;
  std::optional<uint64_t> add(const Value& key, uint64_t amount) override;
  bool update(const Value& key, uint64_t value) override;

  // Takes in an entry of a generation, whatever the capacity. Aggregations are merged, plain values
  // are added if Windows::adds says so, and any other value replaces the old one.
  void merge(MapEntry entry);

 private:
  uint64_t code_of(const Value& key) const;
  MapEntry* entry_of(const Value& key);
  Value* find_or_insert(const Value& key);
  Value settled(Value value);

  const Map& map_;
  RunClock& host_;
  bool is_dwell_ = keeps_states(map_.value);
  bool is_keyless_ = map_.is_keyless();
  OpenHash<MapEntry> entries_;
};

}  // namespace corescope
