// The front end as a whole: from a syntax tree to the program that both back ends read.
#pragma once

#include <optional>

#include "frontend/program/program.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"
#include "system/kernel/kernel.h"

namespace corescope {

// Checks the script and lowers it. Gives nothing if `diagnostics` has failed. Throws UsageError for
// a wrong option or argument.
std::optional<Program> make_program(const Ast& ast, const Invocation& invocation, Kernel& kernel,
                                    Diagnostics& diagnostics);

}  // namespace corescope
