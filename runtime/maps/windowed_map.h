// A map that is read and emptied while probes write it. They write one of two generations, and the
// script sees a local map into which each generation is moved once nothing writes it.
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
        written_(memory.word(map.generation_offset)) {}

  // Between these two, wait for the programs that are running.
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
