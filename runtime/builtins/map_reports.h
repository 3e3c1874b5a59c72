// What only user space does with a whole map: print it, and list or sort its entries for a loop.
// These depend on how keys are printed, since keys that print alike count as one.
#pragma once

#include <functional>
#include <unordered_map>

#include "runtime/output/alike_keys.h"

namespace corescope {

class MapReports {
 public:
  MapReports(const Program& program, Printer& printer) : program_(program), printer_(printer) {}

  void print(const Map& map, MapStore& store, MapView view);
  // Prints the maps that are not declared with `global`.
  void print_at_exit(const std::function<MapStore&(uint32_t map)>& store_of);
  // The (key, value) of each entry, in the order of the keys.
  Value::List pairs(uint32_t map, MapStore& store);

  // Once a loop has been given one key for several, that key stands for them all, in any map and
  // until the handler ends. Otherwise these do what the store's own methods do.
  std::optional<Value> get(uint32_t map, MapStore& store, const Value& key);
  bool set(uint32_t map, MapStore& store, const Value& key, const Value& value);
  bool erase(uint32_t map, MapStore& store, const Value& key);
  void forget_alike_keys() {
    if (!alike_.empty()) alike_.clear();
  }

 private:
  AlikeKeys* alike_keys(uint32_t map, MapStore& store);  // null if keys stand only for themselves
  std::vector<MapEntry> entries_to_loop_over(uint32_t map, MapStore& store);

  const Program& program_;
  Printer& printer_;
  std::unordered_map<uint32_t, AlikeKeys> alike_;  // by map
};

// Sorts `elements` by their `keys`, and keeps the first `limit`. Equal elements keep their order.
void sort_by(const Value::List& keys, const Type& key_type, bool descending, uint64_t limit,
             Value::List& elements);

}  // namespace corescope
