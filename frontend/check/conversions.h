// Conversions between types. The checker makes every conversion explicit in the tree, so the back
// ends never see an operand of the wrong type.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

// The type that holds both, on the side where the current probe runs.
std::optional<Type> common_type(Checker& checker, const Type& left, const Type& right);

// A boolean, an integer or a pointer as a 64-bit integer.
Node as_integer(Node value);
// Deferred text, an array of bytes or a Container of text as a string. Any other value is given
// back as it is.
Node as_string(Checker& checker, Node value);
// The same, but it throws for any other value. The value came from `expr`.
Node require_string(Checker& checker, Node value, const ast::Expr& expr);

// Converts a value to a type that common_type gave for it. That cannot fail.
Node coerce(Checker& checker, Node value, const Type& to);
// Packed text with one more piece.
Node append_to_packed(Checker& checker, Node text, Node more);
// What the script writes as `(type)value`. Throws Error if the types do not allow it.
Node cast(Checker& checker, Node value, const Type& to);

}  // namespace corescope
