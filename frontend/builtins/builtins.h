// The table of all builtins, and the help for every function that a script can call.
#pragma once

#include <vector>

#include "frontend/config/function_help.h"

namespace corescope {

class FunctionTable;

const FunctionTable& builtin_functions();

// The builtins and the functions of stdlib/, sorted by name.
std::vector<FunctionHelp> function_help();

}  // namespace corescope
