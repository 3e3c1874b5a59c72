// Checks a syntax tree. It resolves every name, finds every type, inlines every call and folds the
// constants. checker.h describes the parts that do so.
#pragma once

#include <optional>
#include <vector>

#include "frontend/imports/script_files.h"
#include "frontend/program/program.h"
#include "system/base/diagnostics.h"
#include "system/kernel/kernel.h"

namespace corescope {

class FunctionTable;

// The handlers that run, in order, when a hook fires.
struct Trigger {
  uint32_t hook;
  std::vector<uint32_t> handlers;
  bool is_library = false;  // they are stdlib/'s, and keep one of its maps current
};

// What a script means. It is still open how that is done: the program has no entries yet, its hooks
// are those that the script names, and its maps have no storage. Lowering decides all that.
struct CheckedScript {
  Program program;
  std::vector<Trigger> triggers;
};

// Gives nothing if `diagnostics` has failed. Throws Error for a mistake that ends the check, and
// UsageError for a wrong option or argument.
std::optional<CheckedScript> check(const ScriptFiles& files, const Settings& settings,
                                   const FunctionTable& builtins, const Invocation& as_given,
                                   Kernel& kernel, Diagnostics& diagnostics);

}  // namespace corescope
