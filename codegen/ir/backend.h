// Optimises a finished LLVM module, measures its programs, and translates it to BPF.
#pragma once

#include <map>
#include <string>

#include "codegen/ir/ir.h"
#include "frontend/program/compiler.h"

namespace corescope {

// How much a program, with all the functions that it calls, uses of each thing that the kernel
// limits.
struct Footprint {
  uint32_t stack_bytes = 0;  // of the deepest chain of calls; known only after `translate`
  uint32_t call_depth = 0;
  uint32_t functions = 0;
  uint32_t maps = 0;
  uint64_t instructions = 0;  // of LLVM IR; each becomes about one BPF instruction
  uint64_t branches = 0;      // on the longest path through the program's own function
};

class Backend {
 public:
  // With `frugal`, it skips the optimisation that keeps more values alive, and so needs less stack.
  Backend(Ir& ir, bool frugal);

  Footprint footprint(const std::string& program) const;
  // Returns the object file or the text that `emit` asks for. May be called only once.
  std::string translate(Emit emit);

 private:
  Ir::State& state_;
  std::map<const void*, uint32_t> stack_bytes_;  // by function
};

}  // namespace corescope
