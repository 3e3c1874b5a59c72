#include "runtime/maps/shared_memory.h"

#include <algorithm>

namespace corescope {

SharedMemory::SharedMemory(const Program& program, int descriptor)
    : Mapping(std::max<size_t>(program.shared_bytes, loss_offset(program.sites.size(), Loss{})),
              descriptor) {}

}  // namespace corescope
