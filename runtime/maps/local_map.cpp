#include "runtime/maps/local_map.h"

#include <algorithm>
#include <ctime>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {

std::optional<uint64_t> MapStore::add(const Value&, uint64_t) {
  throw Error("internal error: user space added to a map that the kernel shares");
}

bool MapStore::update(const Value&, uint64_t) {
  throw Error("internal error: user space updated a map that the kernel shares");
}

Value* LocalMap::find_or_insert(const Value& key) {
  if (auto found = values_.find(key); found != values_.end()) return &found->second;
  if (map_.capacity != 0 && values_.size() >= map_.capacity) return nullptr;
  return &values_.emplace(key, zero_value(map_.value)).first->second;
}

Value LocalMap::settled(Value value) {
  if (keeps_states(map_.value)) {
    map_.value.aggregation().settle(std::get<Words>(value.data), host_.elapsed());
  }
  return value;
}

std::optional<Value> LocalMap::get(const Value& key) {
  auto found = values_.find(key);
  if (found == values_.end()) return std::nullopt;
  return settled(found->second);
}

bool LocalMap::set(const Value& key, Value value) {
  Value* held = find_or_insert(key);
  if (held != nullptr) *held = std::move(value);
  return held != nullptr;
}

bool LocalMap::erase(const Value& key) { return values_.erase(key) != 0; }

std::vector<MapEntry> LocalMap::entries() {
  std::vector<MapEntry> result;
  result.reserve(values_.size());
  for (const auto& [key, value] : values_) result.push_back({key, settled(value)});
  return result;
}

void LocalMap::zero() {
  for (auto& [key, value] : values_) {
    Value fresh = zero_value(map_.value);
    // A dwell keeps its state, and its open slice starts now.
    if (keeps_states(map_.value)) std::get<Words>(fresh.data)[0] = settled(value).words()[0];
    value = std::move(fresh);
  }
}

std::optional<uint64_t> LocalMap::add(const Value& key, uint64_t amount) {
  Value* held = find_or_insert(key);
  if (held == nullptr) return std::nullopt;
  uint64_t before = held->bits();
  *held = before + amount;
  return before;
}

bool LocalMap::update(const Value& key, uint64_t value) {
  Value* held = find_or_insert(key);
  if (held == nullptr) return false;
  const Aggregation& aggregation = map_.value.aggregation();
  uint64_t time = 0;
  if (aggregation.cell(CellKind::dwell)) time = host_.elapsed();
  if (aggregation.cell(CellKind::series)) time = host_.clock(CLOCK_BOOTTIME);
  if (aggregation.is_given_time) {
    time = value >> 8;
    value &= 0xff;
  }
  aggregation.update(std::get<Words>(held->data), value, time);
  return true;
}

void LocalMap::merge(MapEntry entry) {
  auto found = values_.find(entry.key);
  if (found == values_.end()) {
    values_.emplace(std::move(entry.key), std::move(entry.value));
  } else if (map_.value.is(Kind::aggregation) && !keeps_states(map_.value)) {
    map_.value.aggregation().merge(std::get<Words>(found->second.data), entry.value.words());
  } else if (map_.has_windows() && windows_of(map_.storage)->adds && map_.value.is_scalar()) {
    found->second = found->second.bits() + entry.value.bits();
  } else {
    found->second = std::move(entry.value);
  }
}

}  // namespace corescope
