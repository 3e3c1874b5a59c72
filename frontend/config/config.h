// The `config` block, and the environment variables that override it.
#pragma once

#include "frontend/config/function_help.h"
#include "frontend/program/node.h"
#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

Settings read_settings(const Ast& ast, Diagnostics& diagnostics);

// The value of config(): a constant record with one field for each setting.
Node settings_record(const Settings& settings);

// Every setting, sorted by name.
std::vector<FunctionHelp> setting_help();

}  // namespace corescope
