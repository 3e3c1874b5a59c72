// Assignment to one field of a record or a tuple, in a variable or in a map:
//
//   $point.x = 3;   @request[$id].bytes += $n;   @pair[tid].0++;
//
// For inference this counts as assigning the whole value with that field replaced, so a field
// widens as a variable does. In a map only the field is written, and `+=` on an integer is atomic,
// so two CPUs can work on one entry.
#pragma once

#include "frontend/check/variables.h"

namespace corescope {

// Which value an expression such as `$x += 1` or `$x++` gives.
enum class Gives { nothing, old_value, new_value };

struct FieldPlace {
  const ast::Expr* whole;              // a variable, or an entry of a map
  std::vector<const ast::Expr*> path;  // each a Member or an Index, from the outside in
};

// The field that an expression names, if it names a part of a variable or of a map's entry.
std::optional<FieldPlace> field_place(Checker& checker, const ast::Expr& expr);

// The value on the right of an assignment to a field.
Computed compute_field(Checker& checker, const FieldPlace& place, const ast::Expr& value);

// `field = operand`, or with `op`, `field op= operand`.
Node change_field(Checker& checker, const FieldPlace& place, std::optional<BinaryOp> op,
                  Computed operand, Gives gives);

}  // namespace corescope
