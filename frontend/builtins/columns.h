// The columns in which table() shows a map. They follow from the map's types alone, so the checker
// and the printer both find the same ones.
//
//   @io[comm, pid] = (reads = 1, bytes = 512);   has the columns   key1, key2, reads, bytes
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "frontend/types/type.h"
#include "frontend/types/value.h"

namespace corescope {

struct MapColumn {
  std::string name;
  Type type;
  bool is_key = false;
  std::function<Value(const Value& entry)> read;

  // An enum is shown by its names, so it counts as text.
  bool is_number() const {
    return type.is(Kind::floating) || (type.is(Kind::integer) && type.enumeration() == nullptr);
  }
};

// `entry` is the tuple of a map's key and value. Throws Error if a part needs more than one line.
std::vector<MapColumn> map_columns(const std::string& map, const Type& entry);

}  // namespace corescope
