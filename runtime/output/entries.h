// The order in which a map's entries are shown.
#pragma once

#include <span>

#include "runtime/output/printer.h"
#include "runtime/output/summary.h"

namespace corescope {

// Both point into `entries`.
std::vector<MapEntry*> in_key_order(const Map& map, std::vector<MapEntry>& entries);
// Numbers and summaries go from the smallest to the largest, and anything else by its key. Only the
// last `top` stay, unless that is 0. Aggregations whose keys read the same, such as two addresses
// in one function, are first added up.
std::vector<MapEntry*> in_print_order(const Map& map, std::vector<MapEntry>& entries, uint64_t top,
                                      Renderer& renderer);

// With the setting `align_histograms`, the buckets that cover the histograms of all these entries.
BucketRange shared_buckets(const Map& map, std::span<MapEntry* const> entries,
                           const Renderer& renderer);

// The parts of a key: none for a keyless map, and one for a key that is not a tuple.
std::span<const Type> key_types(const Map& map);
std::span<const Value> key_parts(const Map& map, const Value& key);

// For formats that cannot hold one name twice. Different keys may still read the same.
class NameDeduplicator {
 public:
  // `name` itself the first time, then "name #2" and so on.
  std::string distinct(const std::string& name);

 private:
  std::unordered_map<std::string, uint64_t> uses_;
};

}  // namespace corescope
