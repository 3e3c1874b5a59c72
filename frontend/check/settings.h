// The `config` block, and the environment variables that override it.
#pragma once

#include "frontend/check/function_help.h"
#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

Settings read_settings(const Ast& ast, Diagnostics& diagnostics);

// Every setting, sorted by name.
std::vector<FunctionHelp> setting_help();

}  // namespace corescope
