// The maps that live in the kernel or in the shared memory, as user space reads and writes them.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runtime/maps/map_store.h"
#include "runtime/maps/shared_memory.h"

namespace corescope {

// What a run has loaded for one generation of a map.
struct KernelMapParts {
  const SharedMemory* memory = nullptr;
  size_t census_offset = 0;
  size_t census_size = 0;
  int descriptor = -1;  // of its BPF map, unless it is mapped
  int shards = -1;      // of `map_N_shards`, if it is sharded
  std::function<Value(uint32_t service, const Value& inputs)> call_service;
  std::function<void()> announce_deletes;  // comes before each delete by a service
};

std::unique_ptr<MapStore> kernel_map(const Map& map, uint32_t generation, KernelMapParts parts);

// The rest is for the kinds of kernel map.

// The key as the kernel lays it out, or nothing if it is too long to be in the map.
std::optional<Words> encode_key(const Map& map, const Value& key);
// Takes the result of a system call on the map. Throws Error for any failure but a missing key.
bool key_was_found(int result, const Map& map);
// Adds what one CPU has gathered to an aggregation or an integer.
void add_share(const Type& type, Value& sum, const Value& share);

}  // namespace corescope
