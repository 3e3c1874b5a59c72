// Walking and building syntax trees.
#include "frontend/syntax/ast.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/syntax/limits.h"
#include "system/base/diagnostics.h"

namespace corescope {

std::string_view spelling(BinaryOp op) {
  return std::ranges::find(binary_spellings, op, &BinarySpelling::op)->text;
}

namespace ast {
namespace {

struct Collector {
  Exprs found;

  void add(const ExprPtr& expr) {
    if (expr) found.push_back(expr);
  }
  void add(const Exprs& exprs) { found.insert(found.end(), exprs.begin(), exprs.end()); }
  void add(const TypeName& type) {
    add(type.of);
    for (const auto& suffix : type.suffixes) add(suffix.count);
  }
  void add(const std::optional<TypeName>& type) {
    if (type) add(*type);
  }
  void all(const auto&... parts) { (add(parts), ...); }

  void operator()(const Integer&) {}
  void operator()(const Float&) {}
  void operator()(const Boolean&) {}
  void operator()(const String&) {}
  void operator()(const Name&) {}
  void operator()(const Variable&) {}
  void operator()(const Positional&) {}
  void operator()(const Map&) {}
  void operator()(const Index& e) { all(e.object, e.keys); }
  void operator()(const Member& e) { all(e.object); }
  void operator()(const Call& e) { all(e.arguments); }
  void operator()(const Unary& e) { all(e.operand); }
  void operator()(const Binary& e) { all(e.left, e.right); }
  void operator()(const Assign& e) { all(e.target, e.value); }
  void operator()(const Increment& e) { all(e.target); }
  void operator()(const Cast& e) { all(e.type, e.operand); }
  void operator()(const TypeArgument& e) { all(e.type); }
  void operator()(const Tuple& e) { all(e.elements); }
  void operator()(const Block& e) { all(e.statements, e.value); }
  void operator()(const If& e) { all(e.condition, e.then, e.otherwise); }
  void operator()(const Let& e) { all(e.type, e.value); }
  void operator()(const While& e) { all(e.condition, e.body, e.step); }
  void operator()(const Unroll& e) { all(e.count, e.body); }
  void operator()(const For& e) { all(e.over, e.range_end, e.sort_key, e.limit, e.body); }
  void operator()(const Jump& e) { all(e.value); }
};

void walk(const ast::ExprPtr& expr, const std::function<void(const ast::Expr&)>& visit) {
  if (!expr) return;
  visit(*expr);
  for (const ast::ExprPtr& child : ast::children(*expr)) walk(child, visit);
}

}  // namespace

Exprs children(const Expr& expr) {
  Collector collector;
  std::visit(collector, expr.node);
  return std::move(collector.found);
}

ExprPtr make(Span span, decltype(Expr::node) node) {
  auto expr = std::make_shared<Expr>(Expr{span, std::move(node)});
  for (const ExprPtr& child : children(*expr))
    expr->depth = std::max(expr->depth, child->depth + 1);
  if (expr->depth > limits::tree_depth) {
    throw Error(span,
                fmt::format("this chain of operators or branches is longer than the limit of {}",
                            limits::tree_depth),
                "split it, with variables for the parts");
  }
  return expr;
}

}  // namespace ast

void for_each_expr(const Ast& ast, const std::function<void(const ast::Expr&)>& visit) {
  for (const ast::Constant& constant : ast.constants) ast::walk(constant.value, visit);
  for (const ast::MapDeclaration& map : ast.maps) ast::walk(map.value, visit);
  for (const ast::Option& option : ast.options) ast::walk(option.default_value, visit);
  for (const ast::Function& function : ast.functions) ast::walk(function.body, visit);
  for (const ast::Enum& enumeration : ast.enums) {
    for (const ast::Constant& value : enumeration.values) ast::walk(value.value, visit);
  }
  for (const ast::Probe& probe : ast.probes) {
    ast::walk(probe.predicate, visit);
    ast::walk(probe.body, visit);
  }
}

}  // namespace corescope
