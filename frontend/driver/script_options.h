// What a script accepts on its command line. This is needed before the script can be checked, since
// the values of its options are constants in it.
#pragma once

#include <string>
#include <vector>

#include "frontend/syntax/ast.h"
#include "system/kernel/kernel.h"

namespace corescope {

// A call after an option's default, such as `at_least(1)`. The command line gives it its meaning.
struct OptionRule {
  Span span;
  std::string name;
  std::vector<std::string> arguments;
};

// An `option`, an `argument` or a call of getopt.
struct ScriptOption {
  std::string name;  // the key in Invocation::options; its flag is this with `-` for `_`
  char letter = 0;
  std::string doc;
  std::string type;  // "bool" takes no value; "integer", "float" or "string"
  std::string default_text;
  bool is_argument = false;
  bool is_required = false;
  std::vector<OptionRule> rules;
};

// The options and arguments that a script declares. Needs no privileges. Throws Error.
std::vector<ScriptOption> script_options(const Ast& ast, Kernel& kernel);

}  // namespace corescope
