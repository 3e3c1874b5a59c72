// Reports forks, execs and new code mappings as they happen. The kernel writes a record of each for
// perf, into one ring for each CPU.
#pragma once

#include <functional>
#include <map>

#include "system/kernel/cpu_events.h"
#include "system/kernel/mappings.h"

namespace corescope {

struct ProcessEvent {
  enum class Kind { fork, exec, map, lost };

  Kind kind = Kind::lost;
  uint64_t time = 0;    // CLOCK_MONOTONIC
  uint32_t parent = 0;  // of a fork
  CodeMapping mapping;  // for a fork or an exec, only the pid
};

class ProcessEvents {
 public:
  ProcessEvents();

  // The descriptor is readable when there are events to take. It is -1 if the kernel refuses us.
  int descriptor() const { return rings_.empty() ? -1 : ready_.get(); }
  // The events since the last call, oldest first. None comes before one that led to it.
  std::vector<ProcessEvent> take();
  void follow_cpus() {
    events_.follow_changes([](const std::string&) {});
  }

 private:
  static void unmap(void* ring);
  CpuEvents::Open open_ring(int cpu);
  void read_rings();

  Descriptor ready_;
  CpuEvents events_;
  std::vector<Owned<void, unmap>> rings_;
  std::multimap<uint64_t, ProcessEvent> read_;  // but not yet taken, by their time
};

// Call this first in a thread that waits for these events. It leaves the signals to the main
// thread, and asks to be woken quickly.
void prepare_thread_for_process_events();

}  // namespace corescope
