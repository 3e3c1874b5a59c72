#include "frontend/check/operators.h"

#include <fmt/core.h>

#include "frontend/advice/comparisons.h"
#include "frontend/check/calls.h"
#include "frontend/check/conversions.h"
#include "frontend/check/members.h"
#include "frontend/types/operators.h"

namespace corescope {
namespace {

Error mismatch(BinaryOp op, const Type& left, const Type& right) {
  const bool lacks_str =
      (left.is(Kind::string) && right.is_scalar()) || (right.is(Kind::string) && left.is_scalar());
  const bool joins_text = op == BinaryOp::add && left.is_text() && right.is_text();
  return Error(
      fmt::format("`{}` does not work on {} and {}", spelling(op), left.name(), right.name()),
      joins_text  ? "concat() joins two strings"
      : lacks_str ? "str() reads the string at an address"
                  : "");
}

// Whether the node is a signed constant that `type` can hold.
bool fits(const Node& node, const Type& type) {
  return node.constant() != nullptr && node.type.is(Kind::integer) && node.type.is_signed &&
         convert(node.type, type, *node.constant()) == *node.constant();
}

// The type of either operand, if it is narrower than 64 bits and holds the other operand too.
std::optional<Type> narrow_type(const Node& left, const Node& right) {
  for (const auto& [one, other] : {std::pair(&left.type, &right), {&right.type, &left}}) {
    if (!one->is(Kind::integer) || one->size == 8 || !other->type.is(Kind::integer)) continue;
    Type type = Type::integer(one->size, one->is_signed);
    const bool is_within = other->type.is_signed == type.is_signed && other->type.size <= type.size;
    if (is_within || fits(*other, type)) return type;
  }
  return std::nullopt;
}

// A time stays on its clock when it is moved or rounded, as in `$t + 1s` or `$t / 1000 * 1000`. The
// difference of two times is a duration, which is on no clock.
Clock clock_of_result(BinaryOp op, Clock left, Clock right) {
  if (op == BinaryOp::remainder || (op == BinaryOp::subtract && right != Clock::none)) {
    return Clock::none;
  }
  if (left == Clock::none || right == Clock::none) return left == Clock::none ? right : left;
  return left == right ? left : Clock::several;
}

Node check_address_of(Checker& checker, const ast::Expr& operand) {
  Node place = as_memory(checker.check(operand));
  if (std::optional<Node> address = build::address_of(place)) return *address;
  if (!std::holds_alternative<ast::Variable>(operand.node) && !checker.maps.name_of(operand)) {
    throw Error("`&` takes a variable, a map with no key, or something in traced memory");
  }
  const Type pointer = Type::pointer(place.type);
  return build::node(op::Unary{UnaryOp::address_of}, pointer, std::move(place));
}

// `&&` and `||`. The right side is dropped if a constant on the left decides.
Node check_logical(Checker& checker, const ast::Binary& binary) {
  const bool decisive = binary.op == BinaryOp::logical_or;
  Node left = checker.condition(*binary.left);
  if (left.constant() != nullptr && (left.constant()->bits() != 0) == decisive) return left;
  const Scopes::Block scope(checker.scopes);
  Node right = checker.condition(*binary.right);
  Node settled = build::boolean(decisive);
  if (decisive) std::swap(right, settled);
  return build::branch(Type::boolean(), std::move(left), std::move(right), std::move(settled));
}

Node check_glob(Checker& checker, const ast::Binary& binary) {
  Node text = checker.text(*binary.left);
  Node pattern = checker.text(*binary.right);
  if (text.constant() == nullptr || pattern.constant() == nullptr) {
    return call_library(checker, "globmatch", nodes(std::move(text), std::move(pattern)));
  }
  return build::constant(Type::boolean(),
                         apply(BinaryOp::glob, text.type, *text.constant(), *pattern.constant()));
}

// In `comm == bash`, the quotes were probably forgotten.
Node check_right_side(Checker& checker, const ast::Expr& right, const Type& left) {
  try {
    return checker.value(right);
  } catch (UnknownName& error) {
    const auto* word = std::get_if<ast::Name>(&right.node);
    if (word != nullptr && left.is_text()) {
      error.help +=
          fmt::format("{}text goes in quotes: \"{}\"", error.help.empty() ? "" : " ", word->name);
    }
    throw;
  }
}

// As in C, `p + n` moves by n elements, and `p - q` counts the elements between the two.
Node pointer_arithmetic(Checker& checker, BinaryOp op, Node left, Node right) {
  const Type type = left.type.is(Kind::pointer) ? left.type : right.type;
  const Node stride = build::integer(std::max(pointee(checker, type).size, 1U));
  const bool is_distance = left.type.kind == right.type.kind;
  for (Node* side : {&left, &right}) {
    if (!side->type.is(Kind::pointer)) {
      *side = arithmetic(checker, BinaryOp::multiply, std::move(*side), stride);
    }
    *side = build::convert(std::move(*side), Type::int64());
  }
  Node result = build::binary(op, std::move(left), std::move(right));
  return is_distance ? arithmetic(checker, BinaryOp::divide, std::move(result), stride)
                     : build::convert(std::move(result), type);
}

}  // namespace

Node check_unary(Checker& checker, const ast::Unary& unary) {
  if (unary.op == UnaryOp::address_of) return check_address_of(checker, *unary.operand);
  Node operand = unary.op == UnaryOp::logical_not ? checker.condition(*unary.operand)
                                                  : checker.value(*unary.operand);
  if (unary.op == UnaryOp::dereference) {
    return readable(checker, dereference(checker, std::move(operand)));
  }
  if (unary.op != UnaryOp::logical_not) {
    if (operand.type.is_scalar()) {
      operand = as_integer(std::move(operand));
    } else if (!operand.type.is(Kind::floating) || unary.op != UnaryOp::negate) {
      throw Error(fmt::format("this operator does not work on {}", operand.type.name()));
    }
  }
  Type type = operand.type;
  type.is_literal = false;
  type.clock = Clock::none;
  if (operand.constant() == nullptr) {
    return build::node(op::Unary{unary.op}, type, std::move(operand));
  }
  // The digits of the least int64, without their minus, are too large for an int64.
  const auto* digits = std::get_if<ast::Integer>(&unary.operand->node);
  if (unary.op == UnaryOp::negate && digits != nullptr && digits->value == uint64_t{1} << 63) {
    type = Type::int64();
  }
  return build::constant(type, apply(unary.op, operand.type, *operand.constant()));
}

Node check_binary(Checker& checker, const ast::Binary& binary) {
  if (binary.op == BinaryOp::logical_and || binary.op == BinaryOp::logical_or) {
    return check_logical(checker, binary);
  }
  if (binary.op == BinaryOp::glob) return check_glob(checker, binary);
  Node left = checker.value(*binary.left);
  Node right = check_right_side(checker, *binary.right, left.type);
  if (is_comparison(binary.op)) {
    // An argument such as $1 that looks like a number is still text beside a string.
    if (left.type.is_text() && checker.names.positional_text(*binary.right)) {
      right = checker.text(*binary.right);
    }
    if (right.type.is_text() && checker.names.positional_text(*binary.left)) {
      left = checker.text(*binary.left);
    }
    // The library's functions serve integers of every width, and compare them all alike.
    std::optional<Advice> advice = advise_on_integers(binary.op, left, right);
    if (!advice && checker.environment.kernel.pid_namespace() != 0 && !checker.probe.event())
      advice = advise_on_process_ids(binary, checker.probe.hook_if_any());
    if (advice && !checker.reporter.in_library) checker.warn(advice->message, advice->help);
    return comparison(checker, binary.op, std::move(left), std::move(right));
  }
  // The width of a value shows in `%x`, in bswap() and in casts to arrays. So a result that is sure
  // to fit its operands' narrow type keeps that type.
  const std::optional<Type> narrow = narrow_type(left, right);
  Node result = arithmetic(checker, binary.op, std::move(left), std::move(right));
  if (!narrow || (!is_bitwise(binary.op) && !fits(result, *narrow))) return result;
  return build::convert(std::move(result), *narrow);
}

Node comparison(Checker& checker, BinaryOp op, Node left, Node right) {
  if (left.type.is_number() && right.type.is_number()) {
    return arithmetic(checker, op, std::move(left), std::move(right));
  }
  const std::optional<Type> type =
      common_type({{left.type}, {right.type}}, checker.environment.settings.max_strlen);
  // Two addresses in one function give equal text, so user space compares deferred text as strings.
  // A kernel probe can only compare the raw parts of two texts that have one shape.
  const bool compares_text = type && type->is_deferred() && !type->is_stack() &&
                             (type->rendering == Rendering::packed || !checker.probe.in_kernel());
  if (left.type.is(Kind::string) || right.type.is(Kind::string) || compares_text) {
    left = as_string(checker, std::move(left));
    right = as_string(checker, std::move(right));
    if (left.type.kind != right.type.kind) throw mismatch(op, left.type, right.type);
    return build::binary(op, std::move(left), std::move(right));
  }
  if (!type || is_ordering(op) || (type->is(Kind::array) && left.type.size != right.type.size)) {
    throw mismatch(op, left.type, right.type);
  }
  left = coerce(checker, std::move(left), *type);
  return build::binary(op, std::move(left), coerce(checker, std::move(right), *type));
}

Node arithmetic(Checker& checker, BinaryOp op, Node left, Node right) {
  if (!left.type.is_number() || !right.type.is_number()) throw mismatch(op, left.type, right.type);
  if (left.type.is(Kind::floating) || right.type.is(Kind::floating)) {
    if (op == BinaryOp::remainder || is_bitwise(op) || is_shift(op)) {
      throw mismatch(op, left.type, right.type);
    }
    left = coerce(checker, std::move(left), Type::floating());
    return build::binary(op, std::move(left), coerce(checker, std::move(right), Type::floating()));
  }
  if ((op == BinaryOp::add && left.type.is(Kind::pointer) != right.type.is(Kind::pointer)) ||
      (op == BinaryOp::subtract && left.type.is(Kind::pointer))) {
    return pointer_arithmetic(checker, op, std::move(left), std::move(right));
  }
  left = as_integer(std::move(left));
  right = as_integer(std::move(right));
  Type type = Type::integer(8, left.type.is_signed && (is_shift(op) || right.type.is_signed));
  type.clock = clock_of_result(op, left.type.clock, right.type.clock);
  return build::binary(op, build::convert(std::move(left), type),
                       build::convert(std::move(right), type));
}

}  // namespace corescope
