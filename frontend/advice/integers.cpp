// Compares a constant with the range of values that the other side's type can hold.
#include <fmt/core.h>

#include "frontend/advice/comparisons.h"

namespace corescope {
namespace {

// `3 < $n` says the same as `$n > 3`.
BinaryOp mirrored(BinaryOp op) {
  if (op == BinaryOp::less) return BinaryOp::greater;
  if (op == BinaryOp::greater) return BinaryOp::less;
  if (op == BinaryOp::less_equal) return BinaryOp::greater_equal;
  return op == BinaryOp::greater_equal ? BinaryOp::less_equal : op;
}

// A negative constant is converted to uint64, so `==` and `!=` work as the user expects.
std::optional<Advice> advise_on_wide(BinaryOp op, const Type& type, const Node& constant,
                                     const char* side) {
  if (type.is_signed || !is_ordering(op) || !constant.type.is_signed) return std::nullopt;
  const int64_t bound = constant.constant()->signed_bits();
  if (bound > 0 || (bound == 0 && op != BinaryOp::less && op != BinaryOp::greater_equal)) {
    return std::nullopt;
  }
  return Advice{fmt::format("the {} side is unsigned, so it is never negative", side),
                "cast it to int64 or int32 first"};
}

std::optional<Advice> advise_on_narrow(BinaryOp op, const Type& type, const Node& constant,
                                       const char* side) {
  const int64_t most = (int64_t{1} << (8 * type.size - (type.is_signed ? 1 : 0))) - 1;
  const int64_t least = type.is_signed ? -most - 1 : 0;
  int64_t bound = constant.constant()->signed_bits();
  if (constant.type.size == 8 && !constant.type.is_signed) {
    if (type.is_signed) return std::nullopt;  // a negative value becomes a large one
    if (bound < 0) bound = INT64_MAX;
  }
  const bool is_beyond_end =
      (op == BinaryOp::less && bound == least) || (op == BinaryOp::greater && bound == most);
  if (bound >= least && bound <= most && !is_beyond_end) return std::nullopt;
  const bool is_true_of_less = op == BinaryOp::less || op == BinaryOp::less_equal;
  const bool holds = op == BinaryOp::not_equal ||
                     (is_ordering(op) && !is_beyond_end && is_true_of_less == (bound > most));
  const bool other_sign_helps =
      type.is_signed ? bound > most && bound <= 2 * most + 1 : bound <= 0 && bound >= -most / 2 - 1;
  return Advice{fmt::format("this comparison is always {}, since the {} side holds only {} to {}",
                            holds, side, least, most),
                other_sign_helps ? fmt::format("cast it to {} first",
                                               Type::integer(type.size, !type.is_signed).name())
                                 : ""};
}

}  // namespace

std::optional<Advice> advise_on_integers(BinaryOp op, const Node& left, const Node& right) {
  const bool is_mirrored = right.constant() == nullptr;
  const Node& value = is_mirrored ? right : left;
  const Node& constant = is_mirrored ? left : right;
  if (constant.constant() == nullptr || !constant.type.is(Kind::integer)) return std::nullopt;
  const bool is_wide = value.type.size == 8;
  const bool varies = value.constant() == nullptr && value.type.is(Kind::integer);
  if (!value.type.is_scalar() || (!is_wide && !varies)) return std::nullopt;
  return (is_wide ? advise_on_wide : advise_on_narrow)(is_mirrored ? mirrored(op) : op, value.type,
                                                       constant, is_mirrored ? "right" : "left");
}

}  // namespace corescope
