#include "runtime/metrics/running_totals.h"

#include <string>
#include <utility>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "runtime/maps/kernel_map.h"
#include "runtime/output/entries.h"

namespace corescope {
namespace {

uint64_t hash_of_key(const Type& type, const Value& key) {
  std::string bytes(layout_size(type), '\0');
  encode(type, key, bytes.data());
  return std::hash<std::string>()(bytes);
}

// Numbers stay as they are, so that their series stay in the order of the numbers.
bool becomes_text(const Type& part) { return part.is(Kind::tuple); }

}  // namespace

std::string label_text(Renderer& renderer, const Type& type, const Value& value) {
  std::string text;
  renderer.append(text, type, value, {.stack_indent = 0});
  return escaped(text, Escaping::invalid);
}

RunningTotals::RunningTotals(const Map& map, Renderer& renderer, size_t most_keys)
    : map_(map), published_(map), renderer_(renderer), most_keys_(most_keys) {
  const auto as_text = [](const Type& part) {
    return becomes_text(part) ? Type::string(0, false) : part;
  };
  if (!is_plain_tuple(map.key)) {
    published_.key = as_text(map.key);
    return;
  }
  std::vector<Type> parts;
  for (const Type& part : map.key.elements()) parts.push_back(as_text(part));
  published_.key = Type::tuple(std::move(parts), map.key.details->names);
}

Value RunningTotals::key_as_text(const Value& key) {
  const auto as_text = [&](const Type& type, const Value& part) {
    return becomes_text(type) ? Value(label_text(renderer_, type, part)) : part;
  };
  if (!is_plain_tuple(map_.key)) return as_text(map_.key, key);
  Value::List parts;
  for (size_t i = 0; i < key.parts().size(); ++i) {
    parts.push_back(as_text(map_.key.elements()[i], key.parts()[i]));
  }
  return parts;
}

void RunningTotals::add(Value& total, const Value& more) const {
  if (!keeps_states(map_.value)) return add_share(map_.value, total, more);
  // Of a dwell, only the times of its states are published.
  const std::span<const uint64_t> times = map_.value.aggregation().state_times(more.words());
  const size_t first = times.data() - more.words().data();
  for (size_t i = 0; i < times.size(); ++i) std::get<Words>(total.data)[first + i] += times[i];
}

std::vector<MapEntry> RunningTotals::with(const std::vector<MapEntry>& entries) {
  std::unordered_map<Value, Value, ValueHash> totals;
  for (const MapEntry& entry : kept_) totals.emplace(entry.key, entry.value);
  const bool has_text = !(published_.key == map_.key);
  std::unordered_map<uint64_t, Value> texts;  // only of the keys that the map still has
  for (const MapEntry& entry : entries) {
    const Value* key = &entry.key;
    if (has_text) {
      const uint64_t hash = hash_of_key(map_.key, entry.key);
      const auto known = texts_.find(hash);
      key = &texts.emplace(hash, known != texts_.end() ? known->second : key_as_text(entry.key))
                 .first->second;
    }
    const auto [total, is_new] = totals.try_emplace(*key, entry.value);
    if (!is_new) add(total->second, entry.value);
  }
  texts_ = std::move(texts);
  std::vector<MapEntry> result;
  result.reserve(totals.size());
  for (auto& [key, total] : totals) result.push_back({key, std::move(total)});
  return result;
}

// A script may empty a map to bound its memory, so the smallest totals go once they are far too
// many to be published.
void RunningTotals::keep(const std::vector<MapEntry>& entries) {
  kept_ = with(entries);
  if (kept_.size() <= 4 * most_keys_) return;
  std::vector<MapEntry> largest;
  for (MapEntry* entry : in_print_order(published_, kept_, 2 * most_keys_, renderer_)) {
    largest.push_back(std::move(*entry));
  }
  kept_ = std::move(largest);
}

}  // namespace corescope
