// The entry point of the code generator. The generator is a module, because it brings in LLVM; a
// forked child loads it, hands back the bytes that it made, and ends.
#pragma once

#include <string>

#include "frontend/program/program.h"

namespace corescope {

enum class Emit { object, llvm, assembly, explanation };

// The module exports this function as "corescope_compile". It throws Error.
using CompileFunction = void(const Program& program, Emit emit, std::string& result);

}  // namespace corescope
