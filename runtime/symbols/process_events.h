// Reports forks and new code mappings as they happen. The kernel writes a record of each for perf,
// into one ring for each CPU.
#pragma once

#include <functional>

#include "system/kernel/cpu_events.h"
#include "system/kernel/mappings.h"

namespace corescope {

struct ProcessEvent {
  enum class Kind { fork, map, lost };

  Kind kind = Kind::lost;
  uint64_t time = 0;    // CLOCK_MONOTONIC
  uint32_t parent = 0;  // of a fork
  CodeMapping mapping;  // for a fork, only the child's pid
};

class ProcessEvents {
 public:
  ProcessEvents();

  // The descriptor is readable when there are events to take. It is -1 if the kernel refuses us.
  int descriptor() const { return rings_.empty() ? -1 : ready_.get(); }
  // The events since the last call, oldest first.
  std::vector<ProcessEvent> take();
  void follow_cpus() {
    events_.follow_changes([](const std::string&) {});
  }

 private:
  static void unmap(void* ring);
  CpuEvents::Open open_ring(int cpu);

  Descriptor ready_;
  CpuEvents events_;
  std::vector<Owned<void, unmap>> rings_;
};

}  // namespace corescope
