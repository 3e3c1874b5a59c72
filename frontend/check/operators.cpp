// Operators and conversions. Integers follow C at 64 bits: every narrower one becomes an int64, and
// an operation is unsigned if either side is a uint64.
#include <fmt/core.h>

#include "frontend/check/checker.h"
#include "frontend/types/operators.h"
#include "system/base/system.h"

namespace corescope {
namespace {

bool is_number(const Type& type) { return type.is_scalar() || type.is(Kind::floating); }
bool is_text(const Type& type) {
  return type.is(Kind::string) || type.rendering != Rendering::none;
}

bool is_bytes(const Type& type) {
  return type.is(Kind::array) && type.element().is(Kind::integer) && type.element().size == 1;
}

Error mismatch(BinaryOp op, const Type& left, const Type& right) {
  const bool lacks_str =
      (left.is(Kind::string) && right.is_scalar()) || (right.is(Kind::string) && left.is_scalar());
  const bool joins_text = op == BinaryOp::add && is_text(left) && is_text(right);
  return Error(
      fmt::format("`{}` does not work on {} and {}", spelling(op), left.name(), right.name()),
      joins_text  ? "concat() joins two strings"
      : lacks_str ? "str() reads the string at an address"
                  : "");
}

bool fits(const Node& node, const Type& type) {
  return node.constant() != nullptr && node.type.is(Kind::integer) && node.type.is_signed &&
         convert(node.type, type, *node.constant()) == *node.constant();
}

// The type of either operand, if it is narrower than 64 bits and holds the other too.
std::optional<Type> narrow_type(const Node& left, const Node& right) {
  for (const auto& [one, other] : {std::pair(&left.type, &right), {&right.type, &left}}) {
    if (!one->is(Kind::integer) || one->size == 8 || !other->type.is(Kind::integer)) continue;
    Type type = Type::integer(one->size, one->is_signed);
    const bool is_within = other->type.is_signed == type.is_signed && other->type.size <= type.size;
    if (is_within || fits(*other, type)) return type;
  }
  return std::nullopt;
}

}  // namespace

Node Checker::as_integer(Node value) const {
  const Type& type = value.type;
  if (type.is(Kind::integer) && type.size == 8 && type.enumeration() == nullptr) return value;
  if (type.size == 8) return build::convert(std::move(value), Type::integer(8, type.is_signed));
  const Type wide = type.is_signed ? Type::int64() : Type::literal();
  return build::convert(std::move(value), wide);
}

Node Checker::as_text(Node value) const {
  if (value.type.rendering != Rendering::none) {
    Type text = Type::string(around.settings.max_strlen, false);
    text.is_escaped = true;
    return build::convert(std::move(value), text);
  }
  if (!is_bytes(value.type)) return value;
  const Type text = Type::string(value.type.size + 1, true);
  return build::convert(std::move(value), text);
}

Node Checker::coerce(Node value, const Type& to) {
  const Type from = value.type;
  if (from == to) return value;
  if (to.is(Kind::floating) && from.is_scalar()) value = as_integer(std::move(value));
  if (!from.is(Kind::tuple) || !to.is(Kind::tuple)) return build::convert(std::move(value), to);
  // Part by part, since one may have to be rendered.
  std::vector<Node> statements;
  std::vector<Node> parts;
  const bool is_spelled_out =
      value.as<op::Tuple>() != nullptr && from.details->names == to.details->names;
  if (!is_spelled_out) value = keep(std::move(value), statements);
  for (uint32_t i = 0; i < to.elements().size(); ++i) {
    Node part = is_spelled_out ? std::move(value.operands[i])
                               : build::element(value, counterpart(to, i, from));
    parts.push_back(coerce(std::move(part), to.elements()[i]));
  }
  statements.push_back(build::tuple(to, std::move(parts)));
  return build::sequence(std::move(statements));
}

Node Checker::cast(Node value, const Type& to) {
  const Type from = value.type;
  const auto refuse = [&](const char* help) {
    return Error(fmt::format("cannot cast {} to {}", from.name(), to.name()), help);
  };
  if (to.is(Kind::string)) {
    value = as_text(std::move(value));
    if (!value.type.is(Kind::string)) throw refuse("str() reads the string at an address");
    Type text = value.type;
    text.size = to.size;
    return build::convert(std::move(value), text);
  }
  if (from.is(Kind::string) && to.is(Kind::boolean)) {
    return comparison(BinaryOp::not_equal, std::move(value), build::string(""));
  }
  if (from.is(Kind::floating) && to.is(Kind::boolean)) {
    return comparison(BinaryOp::not_equal, std::move(value), build::integer(0));
  }
  if (from.is(Kind::floating) && to.is_scalar()) {
    value = build::convert(std::move(value), Type::integer(8, to.is_signed || to.size < 8));
  }
  if (from.is(Kind::array) && to.is(Kind::pointer)) {
    if (std::optional<Node> address = address_of(value)) return build::convert(*address, to);
  }
  if (is_number(from) && is_number(to)) return coerce(std::move(value), to);
  const bool keeps_bytes = from.is(Kind::array) && to.is(Kind::array) && from.size == to.size;
  if (keeps_bytes || (from.is(Kind::string) && is_bytes(to)))
    return build::convert(std::move(value), to);
  const Type& array = from.is(Kind::array) ? from : to;
  const Type& scalar = from.is(Kind::array) ? to : from;
  if (array.is(Kind::array) && array.element().is_scalar() && scalar.is_scalar()) {
    const bool fits = scalar.is_literal ? array.size <= 8 : array.size == scalar.size;
    if (!fits || (array.size & (array.size - 1)) != 0) throw refuse("both must have the same size");
    return build::convert(build::convert(std::move(value), Type::integer(array.size, false)), to);
  }
  if (from.kind == to.kind && common_type(from, to, around.settings.max_strlen)) {
    return coerce(std::move(value), to);
  }
  throw refuse(to.is(Kind::record) ? "cast an address to a pointer to it" : "");
}

Node Checker::check(const ast::Unary& unary) {
  if (unary.op == UnaryOp::dereference) return readable(dereference(value(*unary.operand)));
  if (unary.op == UnaryOp::address_of) {
    Node place = as_memory(check(*unary.operand));
    if (std::optional<Node> address = address_of(place)) return *address;
    if (!std::holds_alternative<ast::Variable>(unary.operand->node) && !map_name(*unary.operand)) {
      throw Error("`&` takes a variable, a map with no key, or something in traced memory");
    }
    // These have no address, so the pointer lasts only while checking: `*` takes it off again.
    const Type pointer = Type::pointer(place.type);
    return build::node(op::Unary{UnaryOp::address_of}, pointer, std::move(place));
  }
  Node operand =
      unary.op == UnaryOp::logical_not ? condition(*unary.operand) : value(*unary.operand);
  if (unary.op != UnaryOp::logical_not) {
    if (operand.type.is_scalar()) {
      operand = as_integer(std::move(operand));
    } else if (!operand.type.is(Kind::floating) || unary.op != UnaryOp::negate) {
      throw Error(fmt::format("this operator does not work on {}", operand.type.name()));
    }
  }
  Type type = operand.type;
  type.is_literal = false;
  if (operand.constant() == nullptr)
    return build::node(op::Unary{unary.op}, type, std::move(operand));
  // The digits of the least int64 are one more than an int64 holds.
  const auto* digits = std::get_if<ast::Integer>(&unary.operand->node);
  if (unary.op == UnaryOp::negate && digits != nullptr && digits->value == uint64_t{1} << 63) {
    type = Type::int64();
  }
  return build::constant(type, apply(unary.op, operand.type, *operand.constant()));
}

Node Checker::logical(const ast::Binary& binary) {
  const bool decisive = binary.op == BinaryOp::logical_or;
  Node left = condition(*binary.left);
  if (left.constant() != nullptr && (left.constant()->bits() != 0) == decisive) return left;
  const Scope scope(*this);
  Node right = condition(*binary.right);
  Node settled = build::boolean(decisive);
  if (decisive) std::swap(right, settled);
  return build::branch(Type::boolean(), std::move(left), std::move(right), std::move(settled));
}

Node Checker::check(const ast::Binary& binary) {
  if (binary.op == BinaryOp::logical_and || binary.op == BinaryOp::logical_or) {
    return logical(binary);
  }
  if (binary.op == BinaryOp::glob) {
    std::vector<Node> operands = nodes(text(*binary.left));
    operands.push_back(text(*binary.right));
    if (operands[0].constant() == nullptr || operands[1].constant() == nullptr) {
      return call_library("globmatch", std::move(operands));
    }
    return build::boolean(
        glob_match(operands[1].constant()->bytes(), operands[0].constant()->bytes()));
  }
  Node left = value(*binary.left);
  Node right;
  try {
    right = value(*binary.right);
  } catch (Error& error) {
    const auto* word = std::get_if<ast::Name>(&binary.right->node);
    if (word != nullptr && is_text(left.type) &&
        std::string_view(error.what()).starts_with("unknown name")) {
      error.help +=
          fmt::format("{}text goes in quotes: \"{}\"", error.help.empty() ? "" : " ", word->name);
    }
    throw;
  }
  if (!is_comparison(binary.op)) {
    const std::optional<Type> narrow = narrow_type(left, right);
    Node result = arithmetic(binary.op, std::move(left), std::move(right));
    // The width shows in `%x`, bswap() and casts to arrays, so a result that must fit keeps it.
    const bool is_mask = binary.op == BinaryOp::bit_and || binary.op == BinaryOp::bit_or ||
                         binary.op == BinaryOp::bit_xor;
    if (!narrow || (!is_mask && !fits(result, *narrow))) return result;
    return build::convert(std::move(result), *narrow);
  }
  // An argument that looks like a number is still text beside a string.
  if (is_text(left.type) && positional_text(*binary.right)) right = text(*binary.right);
  if (is_text(right.type) && positional_text(*binary.left)) left = text(*binary.left);
  return comparison(binary.op, std::move(left), std::move(right));
}

Node Checker::comparison(BinaryOp op, Node left, Node right) {
  if (is_number(left.type) && is_number(right.type)) {
    return arithmetic(op, std::move(left), std::move(right));
  }
  if (left.type.is(Kind::string) || right.type.is(Kind::string)) {
    left = as_text(std::move(left));
    right = as_text(std::move(right));
    if (left.type.kind != right.type.kind) throw mismatch(op, left.type, right.type);
    return build::binary(op, std::move(left), std::move(right));
  }
  const std::optional<Type> type = common_type(left.type, right.type, around.settings.max_strlen);
  if (!type || (op != BinaryOp::equal && op != BinaryOp::not_equal) ||
      (type->is(Kind::array) && left.type.size != right.type.size)) {
    throw mismatch(op, left.type, right.type);
  }
  left = coerce(std::move(left), *type);
  return build::binary(op, std::move(left), coerce(std::move(right), *type));
}

Node Checker::pointer_arithmetic(BinaryOp op, Node left, Node right) {
  const Type type = left.type.is(Kind::pointer) ? left.type : right.type;
  const Node stride = build::integer(std::max(completed(type.element()).size, 1U));
  const bool is_distance = left.type.kind == right.type.kind;
  for (Node* side : {&left, &right}) {
    if (!side->type.is(Kind::pointer))
      *side = arithmetic(BinaryOp::multiply, std::move(*side), stride);
    *side = build::convert(std::move(*side), Type::int64());
  }
  Node result = build::binary(op, std::move(left), std::move(right));
  return is_distance ? arithmetic(BinaryOp::divide, std::move(result), stride)
                     : build::convert(std::move(result), type);
}

Node Checker::arithmetic(BinaryOp op, Node left, Node right) {
  if (!is_number(left.type) || !is_number(right.type)) throw mismatch(op, left.type, right.type);
  if (left.type.is(Kind::floating) || right.type.is(Kind::floating)) {
    if (op > BinaryOp::divide && !is_comparison(op)) throw mismatch(op, left.type, right.type);
    left = coerce(std::move(left), Type::floating());
    return build::binary(op, std::move(left), coerce(std::move(right), Type::floating()));
  }
  if ((op == BinaryOp::add && left.type.is(Kind::pointer) != right.type.is(Kind::pointer)) ||
      (op == BinaryOp::subtract && left.type.is(Kind::pointer))) {
    return pointer_arithmetic(op, std::move(left), std::move(right));
  }
  left = as_integer(std::move(left));
  right = as_integer(std::move(right));
  const bool is_shift = op == BinaryOp::shift_left || op == BinaryOp::shift_right;
  const Type type = Type::integer(8, left.type.is_signed && (is_shift || right.type.is_signed));
  const bool is_order = op >= BinaryOp::less && op <= BinaryOp::greater_equal;
  if (is_order && !type.is_signed && right.constant() != nullptr && right.type.is_signed) {
    const int64_t bound = right.constant()->signed_bits();
    if (bound < 0 || (bound == 0 && (op == BinaryOp::less || op == BinaryOp::greater_equal))) {
      warn("the left side is unsigned, so it is never negative", "cast it to int64 or int32 first");
    }
  }
  return build::binary(op, build::convert(std::move(left), type),
                       build::convert(std::move(right), type));
}

}  // namespace corescope
