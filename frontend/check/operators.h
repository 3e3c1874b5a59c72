// Unary and binary operators. Integers follow C at 64 bits: each narrower one becomes an int64, and
// an operation is unsigned if either side is a uint64.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

Node check_unary(Checker& checker, const ast::Unary& unary);
Node check_binary(Checker& checker, const ast::Binary& binary);

// Any operator on two numbers or pointers, comparisons included.
Node arithmetic(Checker& checker, BinaryOp op, Node left, Node right);
// A comparison of any two values.
Node comparison(Checker& checker, BinaryOp op, Node left, Node right);

}  // namespace corescope
