#include "runtime/output/alike_keys.h"

#include <algorithm>
#include <unordered_set>

#include "frontend/types/aggregation.h"
#include "frontend/types/packed_text.h"
#include "runtime/maps/kernel_map.h"
#include "runtime/output/entries.h"

namespace corescope {
namespace {

bool has_rendering(const Type& type) {
  if (!type.is(Kind::tuple)) return false;
  return !is_plain_tuple(type) || std::ranges::any_of(type.elements(), has_rendering);
}

bool adds_up(const Map& map) {
  return map.is_counter || (map.value.is(Kind::aggregation) && !keeps_states(map.value));
}

std::string printed_key(const Map& map, Renderer& renderer, const Value& key) {
  std::string text;
  for (size_t i = 0; i < key_types(map).size(); ++i) {
    renderer.append(text, key_types(map)[i], key_parts(map, key)[i], {.stack_indent = 0});
    text += '\0';
  }
  return text;
}

}  // namespace

void drop_repeated_rows(const Map& map, Renderer& renderer, std::vector<MapEntry>& entries) {
  if (!map.is_overwritten || !has_rendering(map.key)) return;
  std::unordered_set<Value, ValueHash> rows;
  std::erase_if(entries, [&](const MapEntry& entry) {
    return !rows.insert(Value::List{printed_key(map, renderer, entry.key), entry.value}).second;
  });
}

bool AlikeKeys::may_occur_in(const Map& map) {
  return holds_packed_text(map.key) || (adds_up(map) && has_rendering(map.key));
}

AlikeKeys::AlikeKeys(const Map& map, Renderer& renderer, std::vector<MapEntry>& entries)
    : map_(map), renderer_(renderer) {
  std::vector<MapEntry> distinct;
  for (MapEntry& entry : entries) {
    Group& group = group_of(entry.key);
    group.keys.push_back(entry.key);
    if (group.keys.size() == 1 || !adds_up(map)) {
      group.place = distinct.size();
      distinct.push_back(std::move(entry));
    } else {
      add(distinct[group.place].value, entry.value);
    }
  }
  entries = std::move(distinct);
}

AlikeKeys::Group& AlikeKeys::group_of(const Value& key) {
  return groups_[printed_key(map_, renderer_, key)];
}

// The key may have been added since the groups were made, so it joins its group here.
const std::vector<Value>& AlikeKeys::keys_like(const Value& key) {
  std::vector<Value>& keys = group_of(key).keys;
  if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
  return keys;
}

void AlikeKeys::add(Value& sum, const Value& more) const { add_share(map_.value, sum, more); }

std::optional<Value> AlikeKeys::get(MapStore& store, const Value& key) {
  std::optional<Value> sum;
  for (const Value& alike : keys_like(key)) {
    std::optional<Value> value = store.get(alike);
    if (sum && value && adds_up(map_)) add(*sum, *value);
    if (!sum) sum = std::move(value);
  }
  return sum;
}

bool AlikeKeys::erase(MapStore& store, const Value& key) {
  bool found = false;
  for (const Value& alike : keys_like(key)) found |= store.erase(alike);
  return found;
}

}  // namespace corescope
