// The parsers, which turn text into syntax trees.
#pragma once

#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

// Parsing goes on after a mistake, to report more of them. The tree can be used only if there was
// none.
Ast parse(const Source& source, Diagnostics& diagnostics);

// Reads the whole of `source` as one expression. Throws Error.
ast::ExprPtr parse_expression(const Source& source);

}  // namespace corescope
