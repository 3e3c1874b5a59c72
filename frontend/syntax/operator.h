// The operators, shared by the syntax tree and the checked program.
#pragma once

#include <string_view>

namespace corescope {

enum class UnaryOp { negate, complement, logical_not, dereference, address_of, square_root };

enum class BinaryOp {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  glob,
};

constexpr bool is_ordering(BinaryOp op) {
  return op == BinaryOp::less || op == BinaryOp::less_equal || op == BinaryOp::greater ||
         op == BinaryOp::greater_equal;
}
constexpr bool is_comparison(BinaryOp op) {
  return op == BinaryOp::equal || op == BinaryOp::not_equal || is_ordering(op);
}
constexpr bool is_bitwise(BinaryOp op) {
  return op == BinaryOp::bit_and || op == BinaryOp::bit_or || op == BinaryOp::bit_xor;
}
constexpr bool is_shift(BinaryOp op) {
  return op == BinaryOp::shift_left || op == BinaryOp::shift_right;
}

struct BinarySpelling {
  BinaryOp op;
  std::string_view text;
};
inline constexpr BinarySpelling binary_spellings[] = {
    {BinaryOp::add, "+"},          {BinaryOp::subtract, "-"},
    {BinaryOp::multiply, "*"},     {BinaryOp::divide, "/"},
    {BinaryOp::remainder, "%"},    {BinaryOp::bit_and, "&"},
    {BinaryOp::bit_or, "|"},       {BinaryOp::bit_xor, "^"},
    {BinaryOp::shift_left, "<<"},  {BinaryOp::shift_right, ">>"},
    {BinaryOp::equal, "=="},       {BinaryOp::not_equal, "!="},
    {BinaryOp::less, "<"},         {BinaryOp::less_equal, "<="},
    {BinaryOp::greater, ">"},      {BinaryOp::greater_equal, ">="},
    {BinaryOp::logical_and, "&&"}, {BinaryOp::logical_or, "||"},
    {BinaryOp::glob, "~"}};

std::string_view spelling(BinaryOp op);

}  // namespace corescope
