// A map that lives in this process: one that the kernel never touches, or what a windowed map's
// generations are moved into.
#pragma once

#include <unordered_map>

#include "frontend/program/program.h"
#include "runtime/maps/map_store.h"
#include "runtime/maps/run_clock.h"

namespace corescope {

class LocalMap : public MapStore {
 public:
  // Holds up to Map::capacity keys, or any number if that is 0. `host` tells the time.
  LocalMap(const Map& map, RunClock& host) : map_(map), host_(host) {}

  std::optional<Value> get(const Value& key) override;
  bool set(const Value& key, Value value) override;
  bool erase(const Value& key) override;
  std::vector<MapEntry> entries() override;
  size_t size() override { return values_.size(); }
  void clear() override { values_.clear(); }
  void zero() override;
  std::optional<uint64_t> add(const Value& key, uint64_t amount) override;
  bool update(const Value& key, uint64_t value) override;

  // Takes in an entry of a generation, whatever the capacity. Aggregations are merged, plain values
  // are added if Windows::adds says so, and any other value replaces the old one.
  void merge(MapEntry entry);

 private:
  Value* find_or_insert(const Value& key);
  Value settled(Value value);

  const Map& map_;
  RunClock& host_;
  std::unordered_map<Value, Value, ValueHash> values_;
};

}  // namespace corescope
