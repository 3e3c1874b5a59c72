#include "frontend/program/kernel_maps.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include "frontend/program/hash_layout.h"
#include "frontend/types/layout.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

constexpr uint32_t shards_of_a_cpu = 1024;

void add_hash(std::vector<KernelMap>& maps, const Program& program, uint32_t index) {
  const Map& map = program.maps[index];
  const uint32_t cpus = program.possible_cpus;
  const uint32_t flags = map.is_preallocated() ? 0 : uint32_t{BPF_F_NO_PREALLOC};
  const auto add = [&](std::string name, MapDefinition definition) {
    maps.push_back({std::move(name), definition, index});
  };
  // The kernel uncounts a deleted element after it has unlinked it. A map with no key must not seem
  // full in between.
  const auto capacity = static_cast<uint32_t>(map.is_keyless() ? 1 + cpus : map.capacity);
  for (uint32_t generation = 0; generation < map.generations(); ++generation) {
    const std::string name = map_name(index, generation);
    add(name, {BPF_MAP_TYPE_HASH, hash_key_size(map), hash_value_size(map), capacity, flags});
    if (!is_listed(map)) continue;
    add(name + "_keys",
        {BPF_MAP_TYPE_HASH, 8, hash_key_size(map), 64 * key_list_words(map, cpus), flags});
  }
  if (!has_shards(map)) return;
  add(map_name(index) + "_shards", {BPF_MAP_TYPE_HASH, sizeof(ShardKey), shard_size(map),
                                    shards_of_a_cpu * cpus, BPF_F_NO_PREALLOC});
}

}  // namespace

std::string map_name(uint32_t index, uint32_t generation) {
  return fmt::format("map_{}{}", index, generation == 1 ? "_next" : "");
}

std::vector<KernelMap> kernel_maps(const Program& program) {
  std::vector<KernelMap> maps;
  for (uint32_t index = 0; index < program.maps.size(); ++index) {
    const Map& map = program.maps[index];
    const auto add = [&](uint32_t type, uint32_t elements, uint32_t flags) {
      maps.push_back(
          {map_name(index), {type, 4, 8 + layout_size(map.value), elements, flags}, index});
    };
    const Overloaded add_parts{
        [](const storage::Local&) {},
        [](const storage::SharedArray&) {},
        [&](const storage::PerCpu&) { add(BPF_MAP_TYPE_PERCPU_ARRAY, map.generations(), 0); },
        [&](const storage::Task&) { add(BPF_MAP_TYPE_TASK_STORAGE, 0, BPF_F_NO_PREALLOC); },
        [&](const storage::PlainHash&) { add_hash(maps, program, index); },
        [&](const storage::GuardedHash&) { add_hash(maps, program, index); }};
    std::visit(add_parts, map.storage);
  }
  for (size_t index = 0; index < program.counters.size(); ++index) {
    maps.push_back({fmt::format("counter_{}", index),
                    {BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 4, program.possible_cpus}});
  }
  if (program.ring_bytes != 0) {
    maps.push_back({"ring", {.type = BPF_MAP_TYPE_RINGBUF, .max_entries = program.ring_bytes}});
  }
  return maps;
}

}  // namespace corescope
