// The entry point of the code generator. The generator is a module, because it brings in LLVM; a
// forked child loads it, hands back the bytes that it made, and ends.
#pragma once

#include <string>
#include <vector>

#include "frontend/program/program.h"

namespace corescope {

enum class Emit { object, llvm, assembly, explanation };

// The BPF programs of a large script are dealt out to several object files, so that each can be
// compiled and verified on a CPU of its own. This is one of those files.
struct ObjectPart {
  uint32_t index = 0;
  std::vector<uint32_t> entries;   // into Program::kernel_entries, in order
  std::vector<uint32_t> services;  // into Program::services, in order
};

// Gives parts of about equal size: at least one, and at most `most_parts`.
std::vector<ObjectPart> split_into_parts(const Program& program, uint32_t most_parts);

// The module exports this function as "corescope_compile". It throws Error.
using CompileFunction = void(const Program& program, const ObjectPart& part, Emit emit,
                             std::string& result);

}  // namespace corescope
