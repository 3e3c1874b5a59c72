// Runs the parts of a program that belong to user space. When a handler first runs, its tree is
// translated into a routine (routine.h), whose steps call operations.h.
#pragma once

#include "runtime/evaluate/routine.h"
#include "system/base/open_hash.h"

namespace corescope {

// Every method may throw Error, and a script's `usage` throws UsageError. The evaluator never
// flushes the printer by itself; the sink's buffering mode decides that.
class Evaluator {
 public:
  // The host must go on giving the same MapStore for a map, once a handler has used it.
  Evaluator(const Program& program, Host& host, Printer& printer, Kernel& kernel);

  // Runs a handler, which must outlive the evaluator. `hook` is the index in Program::hooks of the
  // hook that fired.
  void run(const Handler& handler, uint32_t hook);

  // Runs Program::outputs[index] on its inputs as they lie in the ring, after their OutputHeader.
  void run_output(uint32_t index, const char* inputs);
  uint32_t input_bytes(uint32_t index) const { return input_offsets_[index].back(); }

  // Prints the maps that are not declared with `global`. It is up to the caller to honour
  // Settings::print_maps_on_exit.
  void print_maps();

 private:
  const Routine& routine_of(const Node& body);

  Operations operations_;
  OpenHash<std::optional<Routine>> routines_;  // by the address of their tree
  // For each output, the offset of each of its inputs in the ring's record, followed by their total
  // size.
  std::vector<std::vector<uint32_t>> input_offsets_;
};

}  // namespace corescope
