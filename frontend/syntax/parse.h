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

// Translates an ftrace filter, such as `bytes > 4096`, into an expression such as `args.bytes >
// 4096`. `fields` are those of the event. Throws Error, whose help lists them.
ast::ExprPtr parse_filter(const Source& source, const std::vector<std::string>& fields,
                          std::string_view event = "the event");

}  // namespace corescope
