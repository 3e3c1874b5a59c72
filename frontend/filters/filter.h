// ftrace's event filters (the kernel's Documentation/trace/events.rst): tests of the form
// `field op value`, joined by `&&`, `||`, `!` and parentheses. Values are lexed unlike a script's:
// strings take either quote or none, and have no escapes.
#pragma once

#include <string_view>

#include "frontend/syntax/ast.h"

namespace corescope {

// Translates an ftrace filter, such as `bytes > 4096`, into an expression such as `args.bytes >
// 4096`. `fields` are those of the event. Throws Error, whose help lists them.
ast::ExprPtr parse_filter(const Source& source, const std::vector<std::string>& fields,
                          std::string_view event = "the event");

}  // namespace corescope
