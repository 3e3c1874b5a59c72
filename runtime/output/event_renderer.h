// Tracepoint records as ftrace shows them: libtraceevent runs the kernel's own print format.
#pragma once

#include <event-parse.h>

#include <map>
#include <memory>
#include <string>

#include "system/kernel/kernel.h"

namespace corescope {

class Symbols;

struct Event {
  const std::string& tracepoint;  // "category:name"
  std::string_view record;
  std::string_view comm;
  uint32_t tid;
  uint32_t cpu;
  uint64_t nanoseconds;
};

class EventRenderer {
 public:
  EventRenderer(Kernel& kernel, Symbols& symbols);
  ~EventRenderer();

  // Gives the event's line. It is not escaped, and has no newline at its end.
  std::string line(const Event& event);

  // Gives the names of a set of GFP flags. The bits differ between kernels, and the print format of
  // kmem:kmalloc is the only place where the running kernel tells them.
  std::string allocation_flags(uint64_t flags);

 private:
  tep_event* find(const std::string& tracepoint);
  std::string fields(tep_event& format, std::string record, uint32_t tid);

  struct State;
  Kernel& kernel_;
  std::unique_ptr<State> state_;
  std::map<std::string, tep_event*> formats_;
};

}  // namespace corescope
