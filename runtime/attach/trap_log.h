// The addresses at which processes have got a SIGTRAP. A process that dies of one is gone before
// anyone can look at it, so a small BPF program notes where it was.
#pragma once

#include <cstdint>
#include <vector>

#include "system/base/owned.h"

namespace corescope {

class TrapLog {
 public:
  TrapLog();  // if the kernel refuses, the log stays empty

  // The instruction pointers of the latest traps since the last call.
  std::vector<uint64_t> take();

 private:
  Descriptor queue_, link_;
};

}  // namespace corescope
