// Runs LLVM on a finished module.
#pragma once

#include <map>
#include <string>

#include "codegen/ir/ir.h"
#include "frontend/program/compiler.h"

namespace corescope {

// What a program and the functions that it reaches take of the kernel's limits.
struct Footprint {
  uint32_t stack_bytes = 0;  // of the deepest chain of calls; known only after `translate`
  uint32_t call_depth = 0;
  uint32_t functions = 0;
  uint32_t maps = 0;
  uint64_t instructions = 0;  // LLVM's, which are about one of BPF's each
  uint64_t branches = 0;      // on the longest path through the program's own function
};

class Backend {
 public:
  // A frugal one does nothing that keeps more values alive at once.
  Backend(Ir& ir, bool frugal);

  Footprint footprint(const std::string& program) const;
  // Once only.
  std::string translate(Emit emit);

 private:
  Ir::State& state_;
  std::map<const void*, uint32_t> stack_bytes_;  // by function
};

}  // namespace corescope
