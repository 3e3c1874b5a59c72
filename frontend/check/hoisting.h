// Finds the variables that are read after their block has ended. Such a variable is *hoisted*: it
// belongs to its whole probe or function, as in older bpftrace.
//
//   if (pid) { $x = 1; } print($x);   is checked as   let $x; if (pid) { $x = 1; } print($x);
//
// This depends only on how the code is written, so it is known before any type is.
#pragma once

#include <set>
#include <string>

#include "frontend/check/definitions.h"

namespace corescope {

// `code` is a function's body, or a probe's predicate and body.
std::set<std::string> find_hoisted(const ast::Exprs& code,
                                   const std::vector<ast::Function::Parameter>& parameters,
                                   const Definitions& definitions);

}  // namespace corescope
