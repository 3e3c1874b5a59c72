// `let`, `=`, `+=` and their like, and `++` and `--`.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

Node check_let(Checker& checker, const ast::Let& let);
Node check_assignment(Checker& checker, const ast::Assign& assign, bool is_used);
Node check_increment(Checker& checker, const ast::Increment& increment, bool is_used);

// `@m[key] = value`, which is also what `global @m = value;` means.
Node assign_to_map(Checker& checker, const MapPlace& place, const ast::Expr& value, bool is_used);

}  // namespace corescope
