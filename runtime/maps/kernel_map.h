// The maps that live in the kernel or in the shared memory, as user space reads and writes them.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runtime/maps/map_store.h"
#include "runtime/maps/shared_memory.h"

namespace corescope {

// What a run has loaded for one generation of Program::maps[index].
struct KernelMapParts {
  const Program& program;
  uint32_t index;
  uint32_t generation;
  const SharedMemory& memory;
  std::function<int(const std::string& name)> descriptor_of;
  std::function<Value(uint32_t service, const Value& inputs)> call_service;

  const Map& map() const { return program.maps[index]; }
};

// One for each kind of Storage that user space can reach, each in a file of its own.
std::unique_ptr<MapStore> kernel_map(const storage::SharedArray& array,
                                     const KernelMapParts& parts);
std::unique_ptr<MapStore> kernel_map(const storage::PerCpu& per_cpu, const KernelMapParts& parts);
std::unique_ptr<MapStore> kernel_map(const storage::PlainHash& hash, const KernelMapParts& parts);
std::unique_ptr<MapStore> kernel_map(const storage::GuardedHash& hash, const KernelMapParts& parts);

// The rest is for those files.

Value decode_words(const Type& type, const uint64_t* words);
bool encode_words(const Type& type, const Value& value, uint64_t* words);
// The key as the kernel lays it out, or nothing if it is too long to be in the map.
std::optional<Words> encode_key(const Map& map, const Value& key);
// Takes the result of a system call on the map. Throws Error for any failure but a missing key.
bool key_was_found(int result, const Map& map);
// Adds what one CPU has gathered to an aggregation or an integer.
void add_share(const Type& type, Value& sum, const Value& share);

}  // namespace corescope
