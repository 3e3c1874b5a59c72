#include "runtime/output/entries.h"

#include <algorithm>
#include <bit>

#include "frontend/types/aggregation.h"
#include "frontend/types/operators.h"
#include "runtime/output/alike_keys.h"

namespace corescope {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;

// A number that never disagrees with the order of `compare`. Sorting by these first spares a large
// map most of its visits to the entries, which lie all over the memory.
__int128 rank(const Type& type, const Value& value) {
  if (type.is_scalar()) return value.bits() ^ (type.is_signed ? sign_bit : 0);
  if (type.is(Kind::aggregation)) return type.aggregation().number(value.words());
  if (type.is(Kind::floating)) {
    auto bits = std::bit_cast<uint64_t>(value.number());
    return (bits & sign_bit) != 0 ? ~bits : bits ^ sign_bit;
  }
  if (type.is(Kind::tuple)) {
    return type.elements().empty() ? 0 : rank(type.elements()[0], value.parts()[0]);
  }
  uint64_t start = 0;
  value.bytes().copy(reinterpret_cast<char*>(&start), sizeof start);
  return __builtin_bswap64(start);
}

std::vector<MapEntry*> sorted(const Map& map, std::vector<MapEntry>& entries, bool by_value,
                              uint64_t top) {
  struct Ranked {
    __int128 value;
    __int128 key;
    MapEntry* entry;
  };
  std::vector<Ranked> ranked;
  ranked.reserve(entries.size());
  for (MapEntry& entry : entries) {
    ranked.push_back(
        {by_value ? rank(map.value, entry.value) : 0, rank(map.key, entry.key), &entry});
  }
  auto before = [&](const Ranked& left, const Ranked& right) {
    if (left.value != right.value) return left.value < right.value;
    if (left.key != right.key) return left.key < right.key;
    return compare(map.key, left.entry->key, right.entry->key) < 0;
  };
  auto first = ranked.begin();
  if (top != 0 && top < ranked.size()) {
    first = ranked.end() - static_cast<ptrdiff_t>(top);
    std::nth_element(ranked.begin(), first, ranked.end(), before);
  }
  std::sort(first, ranked.end(), before);
  std::vector<MapEntry*> result;
  result.reserve(ranked.end() - first);
  for (; first != ranked.end(); ++first) result.push_back(first->entry);
  return result;
}

bool has_parts(const Map& map) { return is_plain_tuple(map.key) && map.key.details->names.empty(); }

}  // namespace

std::vector<MapEntry*> in_key_order(const Map& map, std::vector<MapEntry>& entries) {
  return sorted(map, entries, false, 0);
}

std::vector<MapEntry*> in_print_order(const Map& map, std::vector<MapEntry>& entries, uint64_t top,
                                      Renderer& renderer) {
  if (AlikeKeys::may_occur_in(map)) const AlikeKeys added_up(map, renderer, entries);
  drop_repeated_rows(map, renderer, entries);
  bool by_value = map.value.is(Kind::aggregation) || map.value.is(Kind::integer) ||
                  map.value.is(Kind::floating);
  return sorted(map, entries, by_value, top);
}

BucketRange shared_buckets(const Map& map, std::span<MapEntry* const> entries,
                           const Renderer& renderer) {
  if (!renderer.aligns_histograms() || !map.value.is(Kind::aggregation) ||
      !map.value.aggregation().is_histogram()) {
    return std::nullopt;
  }
  const Aggregation& histogram = map.value.aggregation();
  Words sum(histogram.words());
  for (const MapEntry* entry : entries) histogram.merge(sum, entry->value.words());
  return histogram.used_buckets(sum);
}

std::span<const Type> key_types(const Map& map) {
  return has_parts(map) ? std::span(map.key.elements()) : std::span(&map.key, 1);
}

std::span<const Value> key_parts(const Map& map, const Value& key) {
  return has_parts(map) ? std::span(key.parts()) : std::span(&key, 1);
}

std::string NameDeduplicator::distinct(const std::string& name) {
  uint64_t uses = ++uses_[name];
  return uses == 1 ? name : distinct(name + " #" + std::to_string(uses));
}

}  // namespace corescope
