// What is published of a map that Prometheus takes for a counter. It reads any fall of such a
// series as a restart, so two things must not lower one:
//
//   - The script empties the map. What the map held then stays in the totals.
//   - A key comes to read differently, as when a JIT compiler names an address or a cgroup is
//     removed. A key keeps the text that it was first published with.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "runtime/output/printer.h"

namespace corescope {

// A part of a key, as the value of its label.
std::string label_text(Renderer& renderer, const Type& type, const Value& value);

class RunningTotals {
 public:
  // No more than `most_keys` will be published.
  RunningTotals(const Map& map, Renderer& renderer, size_t most_keys);

  // The script's map, but with strings for the parts of its key. It describes what `with` gives.
  const Map& map() const { return published_; }
  // Call this with the map's entries just before it is emptied.
  void keep(const std::vector<MapEntry>& entries);
  // The totals, given the map's present entries.
  std::vector<MapEntry> with(const std::vector<MapEntry>& entries);

 private:
  Value key_as_text(const Value& key);
  void add(Value& total, const Value& more) const;

  const Map& map_;
  Map published_;
  Renderer& renderer_;
  size_t most_keys_;
  std::vector<MapEntry> kept_;
  std::unordered_map<uint64_t, Value> texts_;  // by a hash of the key, which can be a whole stack
};

}  // namespace corescope
