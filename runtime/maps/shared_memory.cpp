#include "runtime/maps/shared_memory.h"

#include <algorithm>

#include "frontend/program/hash_layout.h"

namespace corescope {

SharedMemory::SharedMemory(const Program& program, int descriptor)
    : Mapping(std::max<size_t>(shared_size(program), loss_offset(program.sites.size(), Loss{})),
              descriptor) {}

}  // namespace corescope
