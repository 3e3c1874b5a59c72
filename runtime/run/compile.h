// Runs the code generator, in child processes.
#pragma once

#include <vector>

#include "frontend/program/compiler.h"
#include "system/base/child_process.h"

namespace corescope {

// The whole script, in the form that `emit` names.
std::string compile(const Program& program, Emit emit);

// Starts a child for each part of the script. The result of each is an object file.
std::vector<ChildProcess> start_compiling(const Program& program);

}  // namespace corescope
