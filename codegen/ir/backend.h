// Optimises a finished LLVM module, measures its programs, and translates it to BPF.
#pragma once

#include <map>
#include <string>

#include "codegen/footprint.h"
#include "codegen/ir/ir.h"
#include "frontend/program/compiler.h"

namespace corescope {

class Backend {
 public:
  // With `frugal`, it skips the optimisation that keeps more values alive, and so needs less stack.
  Backend(Ir& ir, bool frugal);

  // `externals` has the footprint of each function that the module calls but does not define. The
  // size of the stack is known only after `translate`.
  Footprint footprint(const std::string& program,
                      const std::map<std::string, Footprint>& externals) const;
  // Returns the object file or the text that `emit` asks for. May be called only once.
  std::string translate(Emit emit);

 private:
  Ir::State& state_;
  std::map<const void*, uint32_t> stack_bytes_;  // by function
};

}  // namespace corescope
