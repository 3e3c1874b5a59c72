// Says which process a user address belongs to. A pid would not do, because a stack may be printed
// long after it was taken: by then the process may run another program, or another process may have
// its pid. `__process_of` in stdlib/task.cs gathers the rest in the probe.
#pragma once

#include <cstdint>

#include "frontend/types/value.h"

namespace corescope {

// All but the pid are 0 if they are not known, as in `usym(address, pid)`.
struct ProcessId {
  uint32_t pid = 0;         // in our PID namespace
  uint64_t started_at = 0;  // CLOCK_MONOTONIC
  // These two tell the programs of one process apart. Each is cut to 32 bits.
  uint32_t vdso_page = 0;   // the vDSO's address over 4096, which each exec picks at random
  uint32_t executable = 0;  // the number of its inode

  // `value` is a user stack or a user symbol, whose last part is the process.
  static ProcessId of(const Value& value) {
    const Value::List& parts = value.parts().back().parts();
    return {.pid = static_cast<uint32_t>(parts[0].bits()),
            .started_at = parts[1].bits(),
            .vdso_page = static_cast<uint32_t>(parts[2].bits() >> 32),
            .executable = static_cast<uint32_t>(parts[2].bits())};
  }
};

}  // namespace corescope
