// Keys that print alike, such as two addresses in one function. A probe cannot know that they do,
// so the map keeps them apart, and a report adds up their aggregations or counters.
#pragma once

#include <unordered_map>

#include "runtime/output/printer.h"

namespace corescope {

class AlikeKeys {
 public:
  static bool may_occur_in(const Map& map);

  // Replaces each group of alike keys in `entries` by one entry, which holds their sum.
  AlikeKeys(const Map& map, Renderer& renderer, std::vector<MapEntry>& entries);

  // These work like MapStore's, but on all the keys that print like this one.
  std::optional<Value> get(MapStore& store, const Value& key);
  bool erase(MapStore& store, const Value& key);

 private:
  struct Group {
    size_t place = 0;
    std::vector<Value> keys;
  };

  Group& group_of(const Value& key);
  const std::vector<Value>& keys_like(const Value& key);
  void add(Value& sum, const Value& more) const;

  const Map& map_;
  Renderer& renderer_;
  std::unordered_map<std::string, Group> groups_;  // by their text
};

// For a map whose values are only overwritten: of entries whose keys print alike and whose values
// are equal, this keeps one. If the values differ, nothing tells which came last, so both stay.
void drop_repeated_rows(const Map& map, Renderer& renderer, std::vector<MapEntry>& entries);

}  // namespace corescope
