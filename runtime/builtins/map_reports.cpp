#include "runtime/builtins/map_reports.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "frontend/types/operators.h"
#include "frontend/types/packed_text.h"
#include "runtime/output/entries.h"

namespace corescope {

void MapReports::print(const Map& map, MapStore& store, MapView view) {
  std::vector<MapEntry> entries = store.entries();
  // A rate is printed in its idle intervals too.
  if (entries.empty() && map.is_keyless() && counts_events(map.value)) {
    entries.push_back({zero_value(map.key), zero_value(map.value)});
  }
  printer_.map(map, std::move(entries), view);
}

void MapReports::print_at_exit(const std::function<MapStore&(uint32_t map)>& store_of) {
  bool first = true;
  for (uint32_t i = 0; i < program_.maps.size(); ++i) {
    if (!program_.maps[i].printed_at_exit) continue;
    std::vector<MapEntry> entries = store_of(i).entries();
    if (entries.empty()) continue;
    if (std::exchange(first, false)) printer_.before_final_maps();
    printer_.map(program_.maps[i], std::move(entries), {});
  }
}

Value::List MapReports::pairs(uint32_t map, MapStore& store) {
  std::vector<MapEntry> entries = entries_to_loop_over(map, store);
  Value::List all;
  all.reserve(entries.size());
  for (MapEntry* entry : in_key_order(program_.maps[map], entries)) {
    Value::List pair(2);
    pair[0] = std::move(entry->key);
    pair[1] = std::move(entry->value);
    all.emplace_back(std::move(pair));
  }
  return all;
}

std::vector<MapEntry> MapReports::entries_to_loop_over(uint32_t map, MapStore& store) {
  std::vector<MapEntry> entries = store.entries();
  if (AlikeKeys::may_occur_in(program_.maps[map])) {
    alike_.erase(map);
    alike_.try_emplace(map, program_.maps[map], printer_.renderer(), entries);
  }
  return entries;
}

AlikeKeys* MapReports::alike_keys(uint32_t map, MapStore& store) {
  const Map& described = program_.maps[map];
  // Packed text is always found by how it reads, since a script cannot spell how it was put
  // together.
  const bool is_wanted = !alike_.empty() || holds_packed_text(described.key);
  if (!is_wanted || !AlikeKeys::may_occur_in(described)) return nullptr;
  if (!alike_.contains(map)) entries_to_loop_over(map, store);
  return &alike_.at(map);
}

std::optional<Value> MapReports::get(uint32_t map, MapStore& store, const Value& key) {
  AlikeKeys* alike = alike_keys(map, store);
  return alike != nullptr ? alike->get(store, key) : store.get(key);
}

bool MapReports::set(uint32_t map, MapStore& store, const Value& key, const Value& value) {
  if (AlikeKeys* alike = alike_keys(map, store)) alike->erase(store, key);
  return store.set(key, value);
}

bool MapReports::erase(uint32_t map, MapStore& store, const Value& key) {
  AlikeKeys* alike = alike_keys(map, store);
  return alike != nullptr ? alike->erase(store, key) : store.erase(key);
}

void sort_by(const Value::List& keys, const Type& key_type, bool descending, uint64_t limit,
             Value::List& elements) {
  std::vector<size_t> order(elements.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t left, size_t right) {
    int result = compare(key_type, keys[left], keys[right]);
    return result == 0 ? left < right : (result > 0) == descending;
  });
  order.resize(std::min<uint64_t>(order.size(), limit));
  Value::List sorted;
  sorted.reserve(order.size());
  for (size_t index : order) sorted.push_back(std::move(elements[index]));
  elements = std::move(sorted);
}

}  // namespace corescope
