// Integer arithmetic is done on uint64_t, where C++ defines overflow. Only division, remainder,
// right shift and ordering depend on the sign, so only they look at it.
#include "frontend/types/operators.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "frontend/types/packed_text.h"
#include "system/base/text.h"

namespace corescope {
namespace {

Value truth(bool value) { return uint64_t{value}; }

template <typename T>
int order(T left, T right) {
  return int{left > right} - int{left < right};
}

template <typename T>
bool holds(BinaryOp op, T left, T right) {
  switch (op) {
    case BinaryOp::equal:
      return left == right;
    case BinaryOp::not_equal:
      return left != right;
    case BinaryOp::less:
      return left < right;
    case BinaryOp::less_equal:
      return left <= right;
    case BinaryOp::greater:
      return left > right;
    default:
      return left >= right;
  }
}

double float_arithmetic(BinaryOp op, double left, double right) {
  switch (op) {
    case BinaryOp::add:
      return left + right;
    case BinaryOp::subtract:
      return left - right;
    case BinaryOp::multiply:
      return left * right;
    case BinaryOp::divide:
      return right == 0 ? 0 : left / right;
    default:
      return right == 0 ? 0 : std::fmod(left, right);
  }
}

// Converts a float to an integer. A number out of range gives the nearest that fits, and NaN gives
// 0.
Value saturate(const Type& to, double number) {
  if (to.is(Kind::boolean)) return truth(number != 0);
  if (std::isnan(number)) return {};
  int bits = 8 * static_cast<int>(to.is(Kind::integer) ? to.size : 8) - int{to.is_signed};
  uint64_t largest = ~uint64_t{0} >> (64 - bits);
  double limit = std::ldexp(1, bits);
  if (number >= limit) return largest;
  if (!to.is_signed) return number <= 0 ? 0 : static_cast<uint64_t>(number);
  return number <= -limit ? ~largest : static_cast<int64_t>(number);
}

Value to_scalar(const Type& from, const Type& to, const Value& value) {
  if (from.is(Kind::floating)) return saturate(to, value.number());
  if (from.is(Kind::aggregation)) return cut_to_width(to, from.aggregation().number(value.words()));
  if (from.is_scalar()) return cut_to_width(to, value.bits());
  uint64_t bits = 0;
  value.bytes().copy(reinterpret_cast<char*>(&bits), sizeof bits);
  return cut_to_width(to, bits);
}

}  // namespace

uint64_t apply_to_scalars(BinaryOp op, bool is_signed, uint64_t left, uint64_t right) {
  auto signed_left = static_cast<int64_t>(left);
  auto signed_right = static_cast<int64_t>(right);
  switch (op) {
    case BinaryOp::add:
      return left + right;
    case BinaryOp::subtract:
      return left - right;
    case BinaryOp::multiply:
      return left * right;
    case BinaryOp::divide:
      if (right == 0) return 0;
      if (!is_signed) return left / right;
      return signed_right == -1 ? -left : signed_left / signed_right;  // INT64_MIN / -1 would trap
    case BinaryOp::remainder:
      if (right == 0) return 0;
      if (!is_signed) return left % right;
      return signed_right == -1 ? 0 : signed_left % signed_right;
    case BinaryOp::bit_and:
      return left & right;
    case BinaryOp::bit_or:
      return left | right;
    case BinaryOp::bit_xor:
      return left ^ right;
    case BinaryOp::shift_left:
      return right < 64 ? left << right : 0;
    case BinaryOp::shift_right:
      if (is_signed) return signed_left >> std::min<uint64_t>(right, 63);
      return right < 64 ? left >> right : 0;
    case BinaryOp::logical_and:
      return left != 0 && right != 0;
    case BinaryOp::logical_or:
      return left != 0 || right != 0;
    default:
      return is_signed ? holds(op, signed_left, signed_right) : holds(op, left, right);
  }
}

uint64_t cut_to_width(const Type& to, uint64_t bits) {
  if (to.is(Kind::boolean)) return uint64_t{bits != 0};
  if (!to.is(Kind::integer) || to.size >= 8) return bits;
  const uint32_t spare = 64 - 8 * std::max(to.size, 1U);
  return to.is_signed ? static_cast<int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

Value apply(UnaryOp op, const Type& type, const Value& operand) {
  if (op == UnaryOp::square_root) return Value::of_float(std::sqrt(operand.number()));
  if (type.is(Kind::floating)) {
    return op == UnaryOp::negate ? Value::of_float(-operand.number())
                                 : truth(operand.number() == 0);
  }
  if (op == UnaryOp::negate) return -operand.bits();
  if (op == UnaryOp::complement) return ~operand.bits();
  return truth(operand.bits() == 0);
}

Value apply(BinaryOp op, const Type& type, const Value& left, const Value& right) {
  if (op == BinaryOp::glob) return truth(glob_match(right.bytes(), left.bytes()));
  if (type.is(Kind::floating)) {
    if (is_comparison(op)) return truth(holds(op, left.number(), right.number()));
    return Value::of_float(float_arithmetic(op, left.number(), right.number()));
  }
  if (op == BinaryOp::equal) return truth(left == right);
  if (op == BinaryOp::not_equal) return truth(left != right);
  if (is_comparison(op)) return truth(holds(op, compare(type, left, right), 0));
  return apply_to_scalars(op, type.is_signed, left.bits(), right.bits());
}

int compare(const Type& type, const Value& left, const Value& right) {
  switch (type.kind) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::pointer:
      return type.is_signed ? order(left.signed_bits(), right.signed_bits())
                            : order(left.bits(), right.bits());
    case Kind::floating: {
      // NaN goes last, since sorting needs a total order.
      int by_nan = order(std::isnan(left.number()), std::isnan(right.number()));
      return by_nan != 0 ? by_nan : order(left.number(), right.number());
    }
    case Kind::string:
    case Kind::buffer:
    case Kind::array:
    case Kind::record:
      return left.bytes().compare(right.bytes());
    case Kind::tuple:
    case Kind::list: {
      size_t shared = std::min(left.parts().size(), right.parts().size());
      for (size_t i = 0; i < shared; ++i) {
        const Type& element = type.elements()[type.is(Kind::list) ? 0 : i];
        if (int result = compare(element, left.parts()[i], right.parts()[i])) return result;
      }
      return order(left.parts().size(), right.parts().size());
    }
    case Kind::aggregation:
      return order(type.aggregation().number(left.words()),
                   type.aggregation().number(right.words()));
    case Kind::unknown:
    case Kind::nothing:
      break;
  }
  return 0;
}

Value convert(const Type& from, const Type& to, const Value& value) {
  switch (to.kind) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::pointer:
      return to_scalar(from, to, value);
    case Kind::floating:
      if (from.is(Kind::floating)) return value;
      return Value::of_float(from.is_signed ? static_cast<double>(value.signed_bits())
                                            : static_cast<double>(value.bits()));
    case Kind::string: {
      const std::string& bytes = value.bytes();
      bool is_cut = !from.is(Kind::string) || to.size < from.size;
      return is_cut ? bytes.substr(0, strnlen(bytes.c_str(), std::max(to.size, 1U) - 1)) : bytes;
    }
    case Kind::buffer:
      return (from.is(Kind::tuple) ? pack(from, value) : value.bytes()).substr(0, to.size);
    case Kind::array:
    case Kind::record: {
      uint64_t bits = from.is_scalar() ? value.bits() : 0;
      std::string bytes = from.is_scalar()
                              ? std::string(reinterpret_cast<const char*>(&bits), sizeof bits)
                              : value.bytes();
      bytes.resize(to.size);
      return bytes;
    }
    case Kind::tuple: {
      Value::List parts;
      parts.reserve(to.elements().size());
      for (size_t i = 0; i < to.elements().size(); ++i) {
        parts.push_back(convert(from.elements()[i], to.elements()[i], value.parts()[i]));
      }
      return parts;
    }
    default:
      return value;
  }
}

}  // namespace corescope
