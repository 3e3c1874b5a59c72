// Syntax tree to checked program.
#pragma once

#include <optional>

#include "frontend/program/program.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"
#include "system/kernel/kernel.h"

namespace corescope {

// Nothing if `diagnostics` has failed. Throws UsageError for a wrong option or argument.
std::optional<Program> check(const Ast& ast, const Invocation& invocation, Kernel& kernel,
                             Diagnostics& diagnostics);

// An `option`, an `argument` or a call of getopt.
struct ScriptOption {
  std::string name;  // the key in Invocation::options; its flag is this with `-` for `_`
  char letter = 0;
  std::string doc;
  std::string type;  // "bool" takes no value; "integer", "float" or "string"
  std::string default_text;
  bool is_argument = false;
  bool is_required = false;
};

// Needs no privileges. Throws Error.
std::vector<ScriptOption> script_options(const Ast& ast, Kernel& kernel);

struct FunctionHelp {
  std::string name;
  std::string signature;
  std::string summary;
  std::string example;  // a whole script
};

// Every builtin, function and setting that a script can use, sorted by name.
std::vector<FunctionHelp> function_help();
std::vector<FunctionHelp> setting_help();

}  // namespace corescope
