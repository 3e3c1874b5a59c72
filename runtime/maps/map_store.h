// A map as the evaluator sees it, wherever it lives.
#pragma once

#include <optional>

#include "frontend/types/value.h"

namespace corescope {

struct MapEntry {
  Value key;
  Value value;
};

// The cells of a dwell are given settled: the open slice is in its state's time, and what `zero`
// dropped is not. Where the kernel shares a map, `add` and `update` go through a service instead.
class MapStore {
 public:
  MapStore() = default;
  MapStore(const MapStore&) = delete;
  MapStore& operator=(const MapStore&) = delete;
  virtual ~MapStore() = default;

  virtual std::optional<Value> get(const Value& key) = 0;
  // Like `get`, but it need not copy. The value lasts until the map is next used; null if absent.
  virtual const Value* find(const Value& key) { return (found_ = get(key)) ? &*found_ : nullptr; }
  // False if the map is full.
  virtual bool set(const Value& key, const Value& value) = 0;
  virtual bool erase(const Value& key) = 0;
  virtual std::vector<MapEntry> entries() = 0;  // in no order
  virtual size_t size() { return entries().size(); }
  virtual void clear() {
    for (const MapEntry& entry : entries()) erase(entry.key);
  }
  virtual void zero() = 0;

  // Only for maps in this process. `add` gives the value before; both fail if the map is full.
  virtual std::optional<uint64_t> add(const Value& key, uint64_t amount);
  virtual bool update(const Value& key, uint64_t value);

 private:
  std::optional<Value> found_;
};

}  // namespace corescope
