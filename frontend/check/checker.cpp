#include "frontend/check/checker.h"

#include <fmt/core.h>

#include "frontend/check/assignments.h"
#include "frontend/check/calls.h"
#include "frontend/check/control.h"
#include "frontend/check/conversions.h"
#include "frontend/check/events.h"
#include "frontend/check/members.h"
#include "frontend/check/operators.h"
#include "frontend/check/variables.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

void refuse_sample(const Node& node) {
  if (!node.type.is_sample()) return;
  const std::string function = node.type.aggregation().name();
  throw Error(node.span, fmt::format("{}() can only be assigned to a map", function),
              fmt::format("write `@name = {}(...);`", function));
}

const Value& require_constant(const Node& node, const ast::Expr& expr, const char* what) {
  if (node.constant() != nullptr) return *node.constant();
  throw Error(expr.span, fmt::format("{} must be a constant", what));
}

Node check_tuple(Checker& checker, const ast::Exprs& parts, const std::vector<std::string>& names) {
  std::vector<Node> elements;
  std::vector<Type> types;
  for (const ast::ExprPtr& part : parts) {
    types.push_back(elements.emplace_back(checker.value(*part)).type);
  }
  return build::tuple(Type::tuple(std::move(types), names), std::move(elements));
}

Node check_cast(Checker& checker, const ast::Cast& node) {
  Node operand = as_memory(checker.value(*node.operand));
  const Type type = checker.names.type_of(node.type, operand.type.size);
  return readable(checker, cast(checker, std::move(operand), type));
}

}  // namespace

Checker::Checker(const CheckEnvironment& environment, Learned& learned, bool checks_dropped_code)
    : environment(environment),
      inference(learned.inference),
      reporter(diagnostics, inference),
      scopes(learned.scope_facts),
      probe(environment, program),
      names(*this),
      maps(*this),
      checks_dropped_code_(checks_dropped_code) {}

Node Checker::check(const ast::Expr& expr, bool is_used) {
  const Span outer = reporter.span;
  if (is_users(expr.span)) reporter.span = expr.span;
  const Scoped site(site_, &expr);
  const Scoped depth(depth_, depth_ + 1);
  if (++(inference.in_dropped_code ? dropped_operations_ : operations_) > limits::operations) {
    throw FatalError(reporter.span,
                     fmt::format("the script passes the limit of {} operations after inlining",
                                 limits::operations));
  }
  if (depth_ > limits::tree_depth + limits::inline_depth) {
    throw FatalError(reporter.span,
                     fmt::format("this passes the limit of {} levels of nesting after inlining",
                                 limits::tree_depth));
  }
  const Scoped start(site_start_, inference.mark());
  const auto usual = [&] { return dispatch(expr, is_used); };
  Node node = environment.interposer().expression(*this, expr, std::ref(usual));
  if (node.constant() != nullptr) inference.inspect(site_start_);
  if (node.type.is(Kind::tuple) && layout_size(node.type) > limits::value_bytes) {
    throw FatalError(reporter.span,
                     fmt::format("this value passes the limit of {} bytes", limits::value_bytes));
  }
  fill_span(node, reporter.span);
  reporter.span = outer;
  return node;
}

Node Checker::dispatch(const ast::Expr& expr, bool is_used) {
  return std::visit(
      Overloaded{
          [](const ast::Integer& node) { return build::integer(node.value); },
          [](const ast::Boolean& node) { return build::boolean(node.value); },
          [](const ast::String& node) { return build::string(node.value); },
          [](const ast::Float& node) {
            return build::constant(Type::floating(), Value::of_float(node.value));
          },
          [&](const ast::Name& node) { return names.value_of(node.name, expr, is_used); },
          [&](const ast::Positional&) { return names.positional(expr); },
          [&](const ast::Variable& node) { return read_variable(*this, node.name); },
          [&](const ast::Map&) { return maps.read({*maps.name_of(expr), {}}); },
          [&](const ast::Index& node) { return check_index(*this, node, expr); },
          [&](const ast::Member& node) { return check_member(*this, node); },
          [&](const ast::Call& node) {
            return node.is_fire() ? check_fire(*this, node, expr)
                                  : check_call(*this, node, expr, is_used);
          },
          [&](const ast::Unary& node) { return check_unary(*this, node); },
          [&](const ast::Binary& node) { return check_binary(*this, node); },
          [&](const ast::Assign& node) { return check_assignment(*this, node, is_used); },
          [&](const ast::Increment& node) { return check_increment(*this, node, is_used); },
          [&](const ast::Cast& node) { return check_cast(*this, node); },
          [](const ast::TypeArgument&) -> Node { throw Error("a type is not a value"); },
          [&](const ast::Tuple& node) { return check_tuple(*this, node.elements, node.names); },
          [&](const ast::Block& node) { return check_block(*this, node, is_used); },
          [&](const ast::If& node) { return check_if(*this, node, is_used); },
          [&](const ast::Let& node) { return check_let(*this, node); },
          [&](const ast::While& node) { return check_while(*this, node); },
          [&](const ast::Unroll& node) { return check_unroll(*this, node); },
          [&](const ast::For& node) { return check_for(*this, node); },
          [&](const ast::Jump& node) { return check_jump(*this, node); }},
      expr.node);
}

Node Checker::statement(const ast::Expr& expr) {
  const Inference::Mark start = inference.mark();
  std::optional<Node> node = reporter.attempt([&] {
    Node checked = check(expr, false);
    refuse_sample(checked);
    return checked;
  });
  if (!node) return build::nothing();
  inference.forget(start);
  if (node->type.is(Kind::nothing)) return std::move(*node);
  if (node->constant() != nullptr) return build::nothing();
  return build::node(op::Sequence{}, Type::nothing(), std::move(*node));
}

std::optional<Node> Checker::try_quietly(const ast::Expr& expr) {
  return reporter.try_quietly([&] { return check(expr); });
}

void require_value(const Node& node, const ast::Expr& expr) {
  refuse_sample(node);
  if (node.type.is(Kind::nothing)) throw Error(expr.span, "this gives no value");
  if (node.type.is(Kind::list)) throw Error(expr.span, "a list can only be looped over with `for`");
  if (node.type.is(Kind::record) && node.type.size > limits::value_bytes) {
    throw Error(expr.span, fmt::format("{} passes the limit of {} bytes for a value",
                                       node.type.name(), limits::value_bytes));
  }
}

Node Checker::value(const ast::Expr& expr) {
  Node node = check(expr);
  require_value(node, expr);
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
  if (!node.type.is_number() && !node.type.is(Kind::string)) {
    throw Error(expr.span, fmt::format("{} is neither true nor false", node.type.name()));
  }
  return cast(*this, std::move(node), Type::boolean());
}

Node Checker::text(const ast::Expr& expr) {
  if (std::optional<std::string> argument = names.positional_text(expr)) {
    return build::string(*argument);
  }
  return require_string(*this, value(expr), expr);
}

Node Checker::constant(const ast::Expr& expr, const char* what) {
  Node node = value(expr);
  require_constant(node, expr, what);
  return node;
}

uint64_t Checker::constant_integer(const ast::Expr& expr, const char* what) {
  return require_constant(integer(expr), expr, what).bits();
}

std::string Checker::constant_text(const ast::Expr& expr, const char* what) {
  return require_constant(text(expr), expr, what).bytes();
}

bool Checker::knows_types_in(const std::function<void()>& work) {
  const Inference::Mark start = inference.mark();
  work();
  const bool are_known = !inference.rests_on_unknown(start);
  inference.forget(start);
  return are_known;
}

void Checker::check_dropped(const std::function<void()>& work) {
  if (!checks_dropped_code_) return;
  if (inference.in_dropped_code) return work();
  const Inference::Mark start = inference.mark();
  const Scoped dropped(inference.in_dropped_code, true);
  const Scoped span(reporter.span, reporter.span);
  try {
    work();
  } catch (const Error&) {
    // This includes a FatalError. A macro that calls itself is ended by a constant condition, so it
    // never ends here, where both branches are checked.
  }
  inference.forget(start);
}

}  // namespace corescope
