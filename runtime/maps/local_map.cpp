#include "runtime/maps/local_map.h"

#include <algorithm>
#include <ctime>

#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {

std::optional<uint64_t> MapStore::add(const Value&, uint64_t) {
  throw Error("internal error: user space added to a map that the kernel shares");
}

bool MapStore::update(const Value&, uint64_t) {
  throw Error("internal error: user space updated a map that the kernel shares");
}

// A scalar key is its own code, and needs no other comparison.
uint64_t LocalMap::code_of(const Value& key) const {
  return map_.key.is_scalar() ? key.bits() : is_keyless_ ? 0 : ValueHash()(key);
}

MapEntry* LocalMap::entry_of(const Value& key) {
  if (map_.key.is_scalar()) return entries_.find(key.bits());
  return entries_.find(code_of(key),
                       [&](const MapEntry& one) { return is_keyless_ || one.key == key; });
}

Value* LocalMap::find_or_insert(const Value& key) {
  if (MapEntry* found = entry_of(key)) return &found->value;
  if (map_.capacity != 0 && entries_.size() >= map_.capacity) return nullptr;
  return &entries_.insert(code_of(key), {key, zero_value(map_.value)}).value;
}

Value LocalMap::settled(Value value) {
  if (is_dwell_) map_.value.aggregation().settle(std::get<Words>(value.data), host_.elapsed());
  return value;
}

std::optional<Value> LocalMap::get(const Value& key) {
  const MapEntry* found = entry_of(key);
  return found != nullptr ? std::optional(settled(found->value)) : std::nullopt;
}

const Value* LocalMap::find(const Value& key) {
  if (is_dwell_) return MapStore::find(key);
  const MapEntry* found = entry_of(key);
  return found != nullptr ? &found->value : nullptr;
}

bool LocalMap::set(const Value& key, const Value& value) {
  Value* held = find_or_insert(key);
  if (held != nullptr) *held = value;
  return held != nullptr;
}

bool LocalMap::erase(const Value& key) {
  return entries_.erase(code_of(key),
                        [&](const MapEntry& one) { return is_keyless_ || one.key == key; });
}

std::vector<MapEntry> LocalMap::entries() {
  std::vector<MapEntry> result;
  result.reserve(entries_.size());
  entries_.for_each([&](const MapEntry& one) { result.push_back({one.key, settled(one.value)}); });
  return result;
}

void LocalMap::zero() {
  entries_.for_each([&](MapEntry& entry) {
    Value fresh = zero_value(map_.value);
    // A dwell keeps its state, and its open slice starts now.
    if (is_dwell_) std::get<Words>(fresh.data)[0] = settled(entry.value).words()[0];
    entry.value = std::move(fresh);
  });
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
  if (is_dwell_) time = host_.elapsed();
  if (aggregation.steps != 0) time = host_.clock(CLOCK_BOOTTIME);  // a series
  if (aggregation.is_given_time) {
    time = value >> 8;
    value &= 0xff;
  }
  aggregation.update(std::get<Words>(held->data), value, time);
  return true;
}

void LocalMap::merge(MapEntry entry) {
  MapEntry* found = entry_of(entry.key);
  if (found == nullptr) {
    const uint64_t code = code_of(entry.key);
    entries_.insert(code, std::move(entry));
  } else if (map_.value.is(Kind::aggregation) && !is_dwell_) {
    map_.value.aggregation().merge(std::get<Words>(found->value.data), entry.value.words());
  } else if (map_.has_windows() && windows_of(map_.storage)->adds && map_.value.is_scalar()) {
    found->value = found->value.bits() + entry.value.bits();
  } else {
    found->value = std::move(entry.value);
  }
}

}  // namespace corescope
