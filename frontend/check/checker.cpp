// The walk over expressions, and the catching of mistakes.
#include "frontend/check/checker.h"

#include <fmt/core.h>

#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

bool is_users(Span span) { return span.source != nullptr && !span.source->is_library; }

}  // namespace

void fill_span(Node& node, Span span) {
  if (node.span.source != nullptr) return;
  node.span = span;
  for (Node& operand : node.operands) fill_span(operand, span);
}

Checker::Checker(const Surroundings& around, Inference& inference, Program& program,
                 Diagnostics& diagnostics)
    : around(around), program(program), inference_(inference), diagnostics_(diagnostics) {}

Node Checker::check(const ast::Expr& expr, bool is_used) {
  // Left as it is by a throw, so that the catcher knows where the mistake was.
  const Span outer = std::exchange(span_, is_users(expr.span) ? expr.span : span_);
  const Scoped site(site_, &expr);
  const Scoped depth(depth_, depth_ + 1);
  if (++operations_ > limits::operations) {
    throw FatalError(span_,
                     fmt::format("the script passes the limit of {} operations after inlining",
                                 limits::operations));
  }
  if (depth_ > limits::tree_depth + limits::inline_depth) {
    throw FatalError(span_,
                     fmt::format("this passes the limit of {} levels of nesting after inlining",
                                 limits::tree_depth));
  }
  Node node = dispatch(expr, is_used);
  if (node.type.is(Kind::tuple) && layout_size(node.type) > limits::value_bytes) {
    throw FatalError(span_,
                     fmt::format("this value passes the limit of {} bytes", limits::value_bytes));
  }
  fill_span(node, span_);
  span_ = outer;
  return node;
}

Node Checker::dispatch(const ast::Expr& expr, bool is_used) {
  const auto tuple = [&](const ast::Tuple& tuple) {
    std::vector<Node> elements;
    std::vector<Type> types;
    for (const ast::ExprPtr& element : tuple.elements) {
      types.push_back(elements.emplace_back(value(*element)).type);
    }
    return build::tuple(Type::tuple(std::move(types), tuple.names), std::move(elements));
  };
  return std::visit(
      Overloaded{tuple, [](const ast::Integer& literal) { return build::integer(literal.value); },
                 [](const ast::Boolean& literal) { return build::boolean(literal.value); },
                 [](const ast::String& literal) { return build::string(literal.value); },
                 [](const ast::Float& literal) {
                   return build::constant(Type::floating(), Value::of_float(literal.value));
                 },
                 [&](const ast::Name& name) { return named(name.name, expr, is_used); },
                 [&](const ast::Variable& name) { return variable(name.name); },
                 [&](const ast::Positional& argument) { return positional(argument.index); },
                 [&](const ast::Map&) {
                   const std::string name = map_name(expr).value_or("");
                   return read_map(name, map_key(name, {}));
                 },
                 [&](const ast::Call& node) {
                   std::optional<Node> result = call(node.name, node.arguments, expr, is_used);
                   if (!result) throw unknown_name(node.name, expr.span.source, "function");
                   return std::move(*result);
                 },
                 [&](const ast::Increment& node) {
                   return modify(*node.target, node.op, build::integer(1), is_used,
                                 !node.is_prefix);
                 },
                 [&](const ast::Cast& node) {
                   Node operand = as_memory(value(*node.operand));
                   const Type type = type_of(node.type, operand.type.size);
                   return readable(cast(std::move(operand), type));
                 },
                 [](const ast::TypeArgument&) -> Node { throw Error("a type is not a value"); },
                 [&](const ast::Assign& node) { return check(node, is_used); },
                 [&](const ast::Block& node) { return check(node, is_used); },
                 [&](const ast::If& node) { return check(node, is_used); },
                 [&](const auto& node) { return check(node); }},
      expr.node);
}

Node Checker::statement(const ast::Expr& expr) {
  Node node = attempt([&] { return check(expr, false); }).value_or(build::nothing());
  if (node.type.is(Kind::nothing)) return node;
  if (node.constant() != nullptr) return build::nothing();
  return build::node(op::Sequence{}, Type::nothing(), std::move(node));
}

Node Checker::value(const ast::Expr& expr) {
  Node node = check(expr);
  if (node.type.is(Kind::nothing)) throw Error(expr.span, "this gives no value");
  if (node.type.is(Kind::list)) throw Error(expr.span, "a list can only be looped over with `for`");
  if (node.type.is(Kind::record) && node.type.size > limits::value_bytes) {
    throw Error(expr.span, fmt::format("{} passes the limit of {} bytes for a value",
                                       node.type.name(), limits::value_bytes));
  }
  return node;
}

Node Checker::integer(const ast::Expr& expr) {
  Node node = value(expr);
  if (!node.type.is_scalar()) {
    throw Error(
        expr.span, fmt::format("expected an integer, but this is {}", node.type.name()),
        node.type.is(Kind::floating) ? "keep to integers: divide by 1000, not by 1000.0" : "");
  }
  return as_integer(std::move(node));
}

Node Checker::condition(const ast::Expr& expr) {
  Node node = value(expr);
  if (node.type.is_scalar()) return build::convert(std::move(node), Type::boolean());
  if (!node.type.is(Kind::string) && !node.type.is(Kind::floating)) {
    throw Error(expr.span, fmt::format("{} is neither true nor false", node.type.name()));
  }
  Node zero = node.type.is(Kind::string) ? build::string("") : build::integer(0);
  return comparison(BinaryOp::not_equal, std::move(node), std::move(zero));
}

Node Checker::text(const ast::Expr& expr) {
  if (std::optional<std::string> argument = positional_text(expr)) return build::string(*argument);
  Node node = as_text(value(expr));
  if (!node.type.is(Kind::string)) {
    throw Error(expr.span, fmt::format("expected a string, but this is {}", node.type.name()),
                node.type.is_scalar() ? "str() reads the string at an address" : "");
  }
  return node;
}

Node Checker::constant(const ast::Expr& expr, const char* what) {
  Node node = value(expr);
  if (node.constant() == nullptr)
    throw Error(expr.span, fmt::format("{} must be a constant", what));
  return node;
}

uint64_t Checker::constant_integer(const ast::Expr& expr, const char* what) {
  const Node node = integer(expr);
  if (node.constant() == nullptr)
    throw Error(expr.span, fmt::format("{} must be a constant", what));
  return node.constant()->bits();
}

std::string Checker::constant_text(const ast::Expr& expr, const char* what) {
  const Node node = text(expr);
  if (node.constant() == nullptr)
    throw Error(expr.span, fmt::format("{} must be a constant", what));
  return node.constant()->bytes();
}

std::optional<Node> Checker::attempt(const std::function<Node()>& work) {
  const Scoped span(span_, span_);
  try {
    return work();
  } catch (const Unresolved&) {
    ++failures_;
  } catch (const FatalError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (Error& error) {
    if (!is_users(error.span)) error.span = span_;
    // A mistake inside stdlib/ is one mistake of the caller's.
    if (is_quiet_ || (frame_->function != nullptr && !is_users(frame_->function->span))) throw;
    diagnostics_.error(error);
    ++failures_;
    // Further errors would not be shown, and each costs a search for the near name.
    const auto shown =
        std::ranges::count(diagnostics_.all(), Severity::error, &Diagnostic::severity);
    if (std::cmp_greater_equal(shown, limits::errors_shown))
      throw FatalError(span_, "too many errors");
  }
  return std::nullopt;
}

std::optional<Node> Checker::try_quietly(const ast::Expr& expr) {
  const Scoped span(span_, span_);
  const Scoped quiet(is_quiet_, true);
  try {
    return check(expr);
  } catch (const FatalError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Checker::warn(const std::string& message, const std::string& help) {
  if (!is_quiet_) diagnostics_.warning(span_, message, help);
}

Node Checker::keep(Node value, std::vector<Node>& statements) {
  if (is_repeatable(value) || value.constant() != nullptr) return value;
  const auto index = static_cast<uint32_t>(program.variables.size());
  Node kept = build::node(op::Variable{index}, program.variables.emplace_back(value.type));
  statements.push_back(build::node(op::Assign{index}, Type::nothing(), std::move(value)));
  return kept;
}

bool is_reference(const Node& node) {
  return node.as<op::Unary>() != nullptr && node.as<op::Unary>()->op == UnaryOp::address_of;
}

bool is_repeatable(const Node& node) {
  return is_reference(node) || (node.as<op::Context>() != nullptr && node.type.is_scalar()) ||
         node.as<op::ContextAddress>() != nullptr || node.calls(Builtin::curtask) ||
         node.calls(Builtin::tid);
}

}  // namespace corescope
