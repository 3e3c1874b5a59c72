// The entry point of the code generator. The generator is a module, because it brings in LLVM; a
// forked child loads it, hands back the bytes that it made, and ends.
#pragma once

#include <string>

#include "frontend/program/program.h"

namespace corescope {

enum class Emit { object, llvm, assembly, explanation };

// The BPF programs of a large script are dealt out to several object files, so that each can be
// compiled and verified on a CPU of its own. This names one of them; the default is the whole script.
struct ObjectPart {
  uint32_t index = 0;
  uint32_t count = 1;
};

// A rough measure of the time that a tree takes to compile and to verify, in BPF instructions.
uint64_t estimated_size(const Program& program, const Node& body);

// The module exports this function as "corescope_compile". It throws Error.
using CompileFunction = void(const Program& program, ObjectPart part, Emit emit, std::string& result);

}  // namespace corescope
