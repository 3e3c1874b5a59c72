// Text to syntax trees.
#pragma once

#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

// Goes on after a mistake; the tree is of use only if `diagnostics` has not failed.
Ast parse(const Source& source, Diagnostics& diagnostics);

// The whole of `source` as one expression. Throws Error.
ast::ExprPtr parse_expression(const Source& source);

// An ftrace filter, as an expression over `args`, whose `fields` are given. Throws Error, with a
// span in `source` and the fields in its help.
ast::ExprPtr parse_filter(const Source& source, const std::vector<std::string>& fields,
                          std::string_view event = "the event");

}  // namespace corescope
