#include "frontend/check/hoisting.h"

#include <algorithm>

#include "frontend/check/scoped.h"
#include "frontend/syntax/limits.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

// Opens and closes scopes where the checker does, and visits the code in the same order.
class ScopeWalk {
 public:
  explicit ScopeWalk(const Definitions& definitions) : definitions_(definitions) {}

  std::set<std::string> hoisted;

  void declare(const std::string& name) {
    open_.push_back(name);
    declared_.insert(name);
  }

  void walk(const ast::ExprPtr& expr) {
    const Scoped depth(depth_, depth_ + 1);
    // Only a chain of `#define`s can be this deep, and the checker refuses it.
    if (!expr || depth_ > limits::tree_depth + limits::inline_depth) return;
    std::visit(
        Overloaded{[&](const ast::Variable& variable) { read(variable.name); },
                   [&](const ast::Name& name) { expand(name.name); },
                   [&](const ast::Block&) { in_scope(ast::children(*expr)); },
                   [&](const ast::Let& let) {
                     walk_all(ast::children(*expr));
                     declare(let.name);
                   },
                   [&](const ast::Assign& assign) {
                     const auto* variable = std::get_if<ast::Variable>(&assign.target->node);
                     if (variable == nullptr || assign.op) return walk_all(ast::children(*expr));
                     walk(assign.value);
                     declare(variable->name);
                   },
                   [&](const ast::If& branch) {
                     walk(branch.condition);
                     in_scope({branch.then});
                     in_scope({branch.otherwise});
                   },
                   [&](const ast::Binary& binary) {
                     walk(binary.left);
                     const bool may_be_skipped =
                         binary.op == BinaryOp::logical_and || binary.op == BinaryOp::logical_or;
                     may_be_skipped ? in_scope({binary.right}) : walk(binary.right);
                   },
                   [&](const ast::For& loop) {
                     walk_all({loop.over, loop.range_end, loop.limit});
                     in_scope({loop.sort_key, loop.body}, {loop.variable, loop.value_variable});
                   },
                   [&](const auto&) { walk_all(ast::children(*expr)); }},
        expr->node);
  }

  void walk_all(const ast::Exprs& code) {
    for (const ast::ExprPtr& expr : code) walk(expr);
  }

 private:
  void in_scope(const ast::Exprs& code, const std::vector<std::string>& variables = {}) {
    const size_t outer = open_.size();
    for (const std::string& name : variables) declare(name);
    walk_all(code);
    open_.resize(outer);
  }

  void read(const std::string& name) {
    const bool is_open = std::find(open_.rbegin(), open_.rend(), name) != open_.rend();
    if (!is_open && declared_.contains(name)) hoisted.insert(name);
  }

  // A `#define` sees the variables of the place where it is used. Each is visited once for each
  // use in the code itself, since they may name each other many times over.
  void expand(const std::string& name) {
    const bool is_outermost = expanded_.empty();
    if (expanded_.insert(name).second) walk(definitions_.define(name));
    if (is_outermost) expanded_.clear();
  }

  const Definitions& definitions_;
  std::vector<std::string> open_;   // the variables of the blocks that have not ended
  std::set<std::string> declared_;  // also those of the blocks that have
  std::set<std::string> expanded_;
  size_t depth_ = 0;
};

}  // namespace

std::set<std::string> find_hoisted(const ast::Exprs& code,
                                   const std::vector<ast::Function::Parameter>& parameters,
                                   const Definitions& definitions) {
  ScopeWalk scopes(definitions);
  for (const ast::Function::Parameter& parameter : parameters) scopes.declare(parameter.name);
  scopes.walk_all(code);
  return std::move(scopes.hoisted);
}

}  // namespace corescope
