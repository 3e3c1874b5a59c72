// The maps that live in the kernel or in the shared memory, read and written as they are.
#pragma once

#include <memory>

#include "runtime/maps/map_store.h"
#include "runtime/maps/shared_memory.h"

namespace corescope {

// One generation of `map`. `descriptor` is of the BPF map that holds it, unless it is mapped.
std::unique_ptr<MapStore> kernel_map(const Map& map, uint32_t generation, int descriptor,
                                     const SharedMemory& memory);

}  // namespace corescope
