// A map that user space reads and empties while probes write it. The kernel holds two copies,
// called generations, and probes write only one of them. Before a handler runs, the two change
// roles, and the entries of the one that is now idle are moved into a local map. The script sees
// only that local map, so its `clear` cannot drop an update that it has not read.
#pragma once

#include <array>

#include "runtime/maps/local_map.h"
#include "runtime/maps/shared_memory.h"

namespace corescope {

class WindowedMap : public LocalMap {
 public:
  using Generations = std::array<std::unique_ptr<MapStore>, 2>;

  WindowedMap(const Map& map, RunClock& host, Generations generations, const SharedMemory& memory)
      : LocalMap(map, host),
        generations_(std::move(generations)),
        written_(memory.word(windows_of(map.storage)->generation_offset)) {}

  // The caller must wait for running programs after `flip` and before `collect`, since those may
  // still be writing the old generation.
  void flip() { written_ ^= 1; }
  void collect() {
    MapStore& idle = *generations_.at(written_ ^ 1);
    std::vector<MapEntry> entries = idle.entries();
    if (!entries.empty()) idle.clear();
    for (MapEntry& entry : entries) merge(std::move(entry));
  }

 private:
  Generations generations_;
  std::atomic_ref<uint64_t> written_;
};

}  // namespace corescope
