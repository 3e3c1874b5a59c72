#include "frontend/check/conversions.h"

#include <fmt/core.h>

#include "frontend/check/calls.h"
#include "frontend/check/function_table.h"
#include "frontend/check/operators.h"
#include "frontend/types/layout.h"
#include "frontend/types/packed_text.h"

namespace corescope {
namespace {

bool is_bytes(const Type& type) {
  return type.is(Kind::array) && type.element().is(Kind::integer) && type.element().size == 1;
}

// `earlier` is a buffer with the pieces that come before the value.
Node pack_text(Checker& checker, Node earlier, Node value, const Type& to) {
  const Type tuple = Type::tuple({earlier.type, Type::uint64(), value.type});
  Node shape =
      build::constant(Type::uint64(), shape_number(checker.program.text_shapes, value.type));
  Node parts =
      build::node(op::Tuple{}, tuple, std::move(earlier), std::move(shape), std::move(value));
  return build::node(op::Tuple{}, to, build::node(op::Convert{}, to.element(), std::move(parts)));
}

// Tuples are converted element by element, since one of the elements may be text.
Node coerce_elements(Checker& checker, Node value, const Type& to) {
  const Type from = value.type;
  std::vector<Node> statements;
  std::vector<Node> parts;
  const bool is_spelled_out =
      value.as<op::Tuple>() != nullptr && from.details->names == to.details->names;
  if (!is_spelled_out) value = keep(checker.program, std::move(value), statements);
  for (uint32_t i = 0; i < to.elements().size(); ++i) {
    Node part = is_spelled_out ? std::move(value.operands[i])
                               : build::element(value, counterpart(to, i, from));
    parts.push_back(coerce(checker, std::move(part), to.elements()[i]));
  }
  statements.push_back(build::tuple(to, std::move(parts)));
  return build::sequence(std::move(statements));
}

// An integer and an array of the same size are the same bytes: (uint8[4])$address.
Node reinterpret(Node value, const Type& array, const Type& scalar, const Type& to) {
  const bool fits = scalar.is_literal ? array.size <= 8 : array.size == scalar.size;
  if (!fits || (array.size & (array.size - 1)) != 0) {
    throw Error(fmt::format("cannot cast {} to {}", value.type.name(), to.name()),
                "both must have the same size");
  }
  return build::convert(build::convert(std::move(value), Type::integer(array.size, false)), to);
}

}  // namespace

std::optional<Type> common_type(Checker& checker, const Type& left, const Type& right) {
  const bool in_kernel = checker.probe.in_kernel();
  return common_type({{left, in_kernel}, {right, in_kernel}},
                     checker.environment.settings.max_strlen);
}

Node as_integer(Node value) {
  const Type& type = value.type;
  if (type.is(Kind::integer) && type.size == 8 && type.enumeration() == nullptr) return value;
  if (type.size == 8) return build::convert(std::move(value), Type::integer(8, type.is_signed));
  // A narrow unsigned value is small, so like a literal it fits either sign.
  const Type wide = type.is_signed ? Type::int64() : Type::literal();
  return build::convert(std::move(value), wide);
}

Node as_string(Checker& checker, Node value) {
  if (const char* read = checker.environment.builtins.container(value.type).text) {
    return call_library(checker, read, nodes(std::move(value)));
  }
  if (value.type.is_deferred()) {
    Type text = Type::string(checker.environment.settings.max_strlen, false);
    text.is_escaped = true;
    return build::convert(std::move(value), text);
  }
  if (!is_bytes(value.type)) return value;
  const Type text = Type::string(value.type.size + 1, true);
  return build::convert(std::move(value), text);
}

Node require_string(Checker& checker, Node value, const ast::Expr& expr) {
  value = as_string(checker, std::move(value));
  if (value.type.is(Kind::string)) return value;
  throw Error(expr.span, fmt::format("expected a string, but this is {}", value.type.name()),
              value.type.is_scalar() ? "str() reads the string at an address" : "");
}

Node coerce(Checker& checker, Node value, const Type& to) {
  const Type from = value.type;
  if (from == to) return value;
  if (to.is_deferred() && from.is_empty_string()) {
    return build::sequence(nodes(std::move(value), build::constant(to, zero_value(to))));
  }
  if (to.rendering == Rendering::packed && from.rendering != Rendering::packed) {
    return pack_text(checker, build::constant(Type::buffer(0), std::string()), std::move(value),
                     to);
  }
  if (from.is(Kind::tuple) && to.is(Kind::tuple)) {
    return coerce_elements(checker, std::move(value), to);
  }
  if (to.is(Kind::floating) && from.is_scalar()) value = as_integer(std::move(value));
  return build::convert(std::move(value), to);
}

Node append_to_packed(Checker& checker, Node text, Node more) {
  const Type type = packed_text(text.type.element().size + packed_size(more.type),
                                checker.environment.settings.max_strlen);
  return pack_text(checker, build::element(std::move(text), 0), std::move(more), type);
}

Node cast(Checker& checker, Node value, const Type& to) {
  const Type from = value.type;
  const auto refuse = [&](const char* help) {
    return Error(fmt::format("cannot cast {} to {}", from.name(), to.name()), help);
  };
  if (to.is(Kind::string)) {
    value = as_string(checker, std::move(value));
    if (!value.type.is(Kind::string)) throw refuse("str() reads the string at an address");
    Type text = value.type;
    text.size = to.size;
    return build::convert(std::move(value), text);
  }
  if (to.is(Kind::boolean) && (from.is(Kind::string) || from.is(Kind::floating))) {
    return comparison(checker, BinaryOp::not_equal, std::move(value),
                      from.is(Kind::string) ? build::string("") : build::integer(0));
  }
  if (from.is(Kind::floating) && to.is_scalar()) {
    value = build::convert(std::move(value), Type::integer(8, to.is_signed || to.size < 8));
  }
  if (from.is(Kind::array) && to.is(Kind::pointer)) {
    if (std::optional<Node> address = build::address_of(value)) return build::convert(*address, to);
  }
  if (from.is_number() && to.is_number()) {
    Type result = to;
    if (to.is(Kind::integer) && to.size == 8) result.clock = from.clock;
    return coerce(checker, std::move(value), result);
  }
  const bool keeps_bytes = from.is(Kind::array) && to.is(Kind::array) && from.size == to.size;
  if (keeps_bytes || (from.is(Kind::string) && is_bytes(to))) {
    return build::convert(std::move(value), to);
  }
  const Type& array = from.is(Kind::array) ? from : to;
  const Type& scalar = from.is(Kind::array) ? to : from;
  if (array.is(Kind::array) && array.element().is_scalar() && scalar.is_scalar()) {
    return reinterpret(std::move(value), array, scalar, to);
  }
  // What is left are tuples, buffers and arrays that differ only in the sizes of their parts.
  const std::optional<Type> common = common_type(checker, from, to);
  const bool is_alike = common && from.kind == to.kind && from.rendering == to.rendering &&
                        common->rendering == to.rendering;
  if (is_alike || (to.rendering == Rendering::packed && from.is_text())) {
    return coerce(checker, std::move(value), to);
  }
  throw refuse(to.is(Kind::record) ? "cast an address to a pointer to it" : "");
}

}  // namespace corescope
