// Forks and new code mappings as they happen, from the records that the kernel writes for perf.
#pragma once

#include <functional>

#include "system/kernel/cpu_events.h"
#include "system/kernel/mappings.h"

namespace corescope {

struct ProcessEvent {
  enum class Kind { fork, map, lost };

  Kind kind = Kind::lost;
  uint64_t time = 0;    // CLOCK_MONOTONIC
  uint32_t parent = 0;  // fork
  CodeMapping mapping;  // for a fork, only the child's pid
};

class ProcessEvents {
 public:
  ProcessEvents();

  // Readable when there is something to take. -1 if the kernel gives us no records.
  int descriptor() const { return rings_.empty() ? -1 : ready_.get(); }
  // Oldest first.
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
