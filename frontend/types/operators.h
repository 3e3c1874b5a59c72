// Defines the meaning of the operators and of conversions. The checker calls these functions to
// fold constants, and the evaluator calls them to run user-space blocks. The BPF code that the code
// generator emits must give the same results, which tests/property checks.
#pragma once

#include "frontend/syntax/operator.h"
#include "frontend/types/type.h"
#include "frontend/types/value.h"

namespace corescope {

// Applies `-`, `~` or `!`.
Value apply(UnaryOp op, const Type& type, const Value& operand);

// Applies a binary operator. `type` is the type of the left operand, and decides whether the
// operation is signed. No case is undefined:
//
// - Arithmetic wraps at 64 bits.
// - `x / 0` and `x % 0` are 0.
// - A shift count is unsigned, and a count of 64 or more shifts every bit out.
//
// Comparisons accept scalars, floats and strings. Strings compare as unsigned bytes, and their
// types may differ in size. `==` and `!=` also accept any two values of the same type.
Value apply(BinaryOp op, const Type& type, const Value& left, const Value& right);

// `apply` and `convert` for scalars, on their bare bits.
uint64_t apply_to_scalars(BinaryOp op, bool is_signed, uint64_t left, uint64_t right);
uint64_t cut_to_width(const Type& to, uint64_t bits);

// Orders two values of any one type, and returns a negative number, zero or a positive number as
// strcmp does. Tuples are compared element by element.
int compare(const Type& type, const Value& left, const Value& right);

// Converts a value to another type. These conversions exist:
//
//   scalar to scalar           cut to the new width, then extended: (int8)0x1ff is -1
//   scalar to bool             true unless it is 0
//   integer to and from float  a float out of range gives the nearest integer of the type
//   integer to and from array  the same bytes, if the sizes are equal
//   byte array to string       the bytes up to the first NUL
//   string to byte array       the same bytes
//   string, buffer or array    to the same kind with another size; cut only if that is smaller
//   tuple to tuple             element by element
Value convert(const Type& from, const Type& to, const Value& value);

}  // namespace corescope
