// How each side uses each map. The choice of a map's storage rests on this alone.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <set>
#include <vector>

#include "frontend/program/program.h"
#include "system/base/diagnostics.h"

namespace corescope {

// A set of operations.
class MapOps {
 public:
  MapOps() = default;
  MapOps(std::initializer_list<MapOp> ops) {
    for (const MapOp op : ops) add(op);
  }
  void add(MapOp op) { bits_ |= 1U << static_cast<unsigned>(op); }
  bool empty() const { return bits_ == 0; }
  bool any_of(MapOps other) const { return (bits_ & other.bits_) != 0; }
  bool within(MapOps other) const { return (bits_ & ~other.bits_) == 0; }

 private:
  unsigned bits_ = 0;
};

struct MapUsage {
  static constexpr uint64_t unbounded = UINT64_MAX;

  MapOps kernel;  // an `add` whose result is used also counts as a `get`
  MapOps user;
  MapOps periodic;  // those of `user` that run while probes are firing
  std::set<const Entry*> kernel_entries;

  // One more than the greatest key that anyone writes, or that the kernel uses.
  uint64_t key_bound = 0;
  bool key_is_cpu = true;  // in every use by the kernel
  // Where the current tid stands in every key that the kernel uses: bit 0 if it is the whole key,
  // and bit 1 + n if it is the n-th part.
  uint64_t tid_places = ~uint64_t{0};

  bool is_counter = false;      // someone uses `+=` and its kind, or `@m[k] = @m[k] + n`
  bool user_reads_sum = false;  // user space uses the result of `++` or `+=`
  bool counted_in_loop = false;
  bool cleared_in_end = false;
  bool used_outside_end = false;
  bool always_cleared = true;  // by each periodic block that uses it
  Span emptied_at;
  Span cleared_by_probe_at;

  bool key_is_tid() const { return (tid_places & 1) != 0; }
};

// Whether the key is `tid`, perhaps in a wider type.
bool is_current_tid(const Node& key);

// One for each of the program's maps.
std::vector<MapUsage> survey_maps(const Program& program);

// Whether each CPU could keep a share of the map's values, to be added up when they are read.
bool is_only_gathered(const Map& map, const MapUsage& usage);

// Whether the script can afford further kernel maps that only make it faster. A probe may use 64.
bool has_maps_to_spare(const Program& program);
// Whether a hash that is only gathered gets shards.
bool gets_shards(const Program& program);

// Decides which kind of hash the map needs, and adds the services that user space then needs.
Storage choose_hash(Program& program, uint32_t index, const MapUsage& usage,
                    std::optional<Windows> windows);

}  // namespace corescope
