// Generates the code that sends a probe's output to user space through the ring buffer.
//
// An output is one statement that user space finishes, such as a printf. Its record holds only the
// statement's number and the raw values of its arguments. If a firing can make just one output, it
// sends that at once. Otherwise it collects ("stages") its outputs in per-CPU scratch memory and
// sends them as one ring item at the end, so that no other CPU's output can come between them:
//
//   tracepoint:... { printf("from %d ", cpu); printf("to %d\n", cpu); }   // one item, two records
#pragma once

#include <span>

#include "codegen/frame.h"

namespace corescope {

class Outputs {
 public:
  // `groups` is all the code of the program, which decides how much room staging needs. One firing
  // runs one of the groups, and runs that group's bodies in order.
  Outputs(Frame& frame, const std::vector<std::vector<const Node*>>& groups);

  // Sends or stages an Output node. `fill` stores its values at the address that it is given.
  void send(const Node& node, const std::function<void(Reg values)>& fill);
  // Sends what has been staged. Call this at the end of the firing.
  void flush();
  // Implements exit(): stops all probes, and wakes user space to end the run.
  void request_exit(Reg status);

 private:
  Reg send_item(Reg item, Reg size);        // returns true if the ring had no room for it
  Reg stage(uint32_t size, uint32_t site);  // gives the room for a record
  void send_staged(bool more_follows);

  Frame& frame_;
  Unit& unit_;
  Ir& ir_;
  bool is_staged_ = false;
  bool may_overflow_ = false;
  uint32_t capacity_ = 0;
  uint32_t most_outputs_ = 0;
  uint32_t bytes_offset_ = 0;
  uint32_t sites_offset_ = 0;  // one word for each staged output, to count it if it is lost
};

}  // namespace corescope
