// Runs the parts of a program that belong to user space, by walking their trees.
#pragma once

#include <memory>

#include "frontend/program/program.h"
#include "runtime/evaluate/host.h"
#include "runtime/output/printer.h"

namespace corescope {

class Interpreter;

// Every method may throw Error, and a script's `usage` throws UsageError. The evaluator never
// flushes the printer by itself; the sink's buffering mode decides that.
class Evaluator {
 public:
  Evaluator(const Program& program, Host& host, Printer& printer, Kernel& kernel);
  ~Evaluator();

  // Runs a handler. `hook` is the index in Program::hooks of the hook that fired.
  void run(const Handler& handler, uint32_t hook);

  // Runs Program::outputs[index] on its inputs as they lie in the ring, after their OutputHeader.
  void run_output(uint32_t index, const char* inputs);
  uint32_t input_bytes(uint32_t index) const;

  // Prints the maps that are not declared with `global`. It is up to the caller to honour
  // Settings::print_maps_on_exit.
  void print_maps();

 private:
  std::unique_ptr<Interpreter> interpreter_;
};

}  // namespace corescope
