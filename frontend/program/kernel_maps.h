// The BPF maps that probes share with each other and with user space. The runtime creates them, and
// the code generator declares those that an object file uses under the same names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/program/program.h"

namespace corescope {

constexpr uint32_t most_maps_of_program = 64;  // the kernel's MAX_USED_MAPS

// The arguments of the kernel's BPF_MAP_CREATE.
struct MapDefinition {
  uint32_t type = 0;
  uint32_t key_size = 0;
  uint32_t value_size = 0;
  uint32_t max_entries = 0;
  uint32_t flags = 0;
};

struct KernelMap {
  std::string name;  // abi.h lists them
  MapDefinition definition;
  std::optional<uint32_t> owner;  // the index in Program::maps of the map that it is a part of
};

// The name of the BPF map that holds Program::maps[index].
std::string map_name(uint32_t index, uint32_t generation = 0);

// All of them but the shared memory, which an object file declares as data.
std::vector<KernelMap> kernel_maps(const Program& program);

}  // namespace corescope
