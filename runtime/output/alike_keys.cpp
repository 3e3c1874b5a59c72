#include "runtime/output/alike_keys.h"

#include <algorithm>

#include "frontend/types/aggregation.h"
#include "runtime/output/entries.h"

namespace corescope {
namespace {

bool has_rendering(const Type& type) {
  if (!type.is(Kind::tuple)) return false;
  return !is_plain_tuple(type) || std::ranges::any_of(type.elements(), has_rendering);
}

}  // namespace

bool AlikeKeys::may_occur_in(const Map& map) {
  return map.value.is(Kind::summary) && !keeps_states(map.value) && has_rendering(map.key);
}

AlikeKeys::AlikeKeys(const Map& map, Renderer& renderer, std::vector<MapEntry>& entries)
    : map_(map), renderer_(renderer) {
  std::vector<MapEntry> distinct;
  for (MapEntry& entry : entries) {
    Group& group = group_of(entry.key);
    group.keys.push_back(entry.key);
    if (group.keys.size() == 1) {
      group.place = distinct.size();
      distinct.push_back(std::move(entry));
    } else {
      add(distinct[group.place].value, entry.value);
    }
  }
  entries = std::move(distinct);
}

AlikeKeys::Group& AlikeKeys::group_of(const Value& key) {
  std::string text;
  for (size_t i = 0; i < key_types(map_).size(); ++i) {
    renderer_.append(text, key_types(map_)[i], key_parts(map_, key)[i], {.stack_indent = 0});
    text += '\0';
  }
  return groups_[text];
}

// The key itself may be newer than the groups.
const std::vector<Value>& AlikeKeys::keys_like(const Value& key) {
  std::vector<Value>& keys = group_of(key).keys;
  if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
  return keys;
}

void AlikeKeys::add(Value& sum, const Value& more) const {
  map_.value.aggregation().merge(std::get<Words>(sum.data), more.words());
}

std::optional<Value> AlikeKeys::get(MapStore& store, const Value& key) {
  std::optional<Value> sum;
  for (const Value& alike : keys_like(key)) {
    std::optional<Value> value = store.get(alike);
    if (sum && value) add(*sum, *value);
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
