// The rules with which a script's option states its choices or its range:
//
//   option(-n) top = 10, at_least(1);
//   option by = "thread", one_of("thread", "name");
#pragma once

#include <string>
#include <vector>

#include "frontend/driver/script_options.h"
#include "frontend/program/settings.h"

namespace corescope {

// For --help: "at least 1" or "thread or name", or nothing if the option has no rules.
std::string describe_rules(const ScriptOption& option);

// Throws UsageError if a value on the command line breaks a rule, and Error if a rule is unsound.
// A default is never tested, so it may be a value that stands for "not given".
void enforce_rules(const std::vector<ScriptOption>& options, const Invocation& invocation);

}  // namespace corescope
