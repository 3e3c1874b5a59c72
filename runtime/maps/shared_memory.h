// The memory that the probes and this process both see, laid out as abi.h says.
#pragma once

#include <atomic>

#include "frontend/program/abi.h"
#include "frontend/program/program.h"
#include "system/base/mapping.h"

namespace corescope {

class SharedMemory : public Mapping {
 public:
  // `descriptor` is the .bss map's. A run that has no probes in the kernel gives none.
  explicit SharedMemory(const Program& program, int descriptor = -1);

  std::atomic_ref<uint64_t> control(uint64_t Control::* field) const {
    return std::atomic_ref(reinterpret_cast<Control*>(data())->*field);
  }
};

}  // namespace corescope
