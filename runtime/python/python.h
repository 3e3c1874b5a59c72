// Python's functions in user stacks, for CPython 3.11 to 3.14. The interpreter needs no flag:
// frames.bpf.h reads its structs in the probe, and this half tells it where they are and names the
// frames that it finds.
#pragma once

#include <memory>

#include "runtime/unwind/interpreter_frames.h"

namespace corescope {

std::unique_ptr<InterpreterFrames> python_interpreter(bpf_object* object);

}  // namespace corescope
