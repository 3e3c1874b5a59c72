// Blocks, branches and loops. A branch that a constant rules out is never checked, so it may name
// what this kernel lacks.
#include <fmt/core.h>

#include "frontend/check/checker.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

Node leave(uint32_t label) { return build::node(op::Leave{label}, Type::nothing()); }

Node scoped(uint32_t label, Node body) {
  return build::node(op::Scope{label}, Type::nothing(), std::move(body));
}

Node repeat(uint32_t label, Node condition, std::vector<Node> body) {
  body.insert(body.begin(),
              build::branch(Type::nothing(), std::move(condition), build::nothing(), leave(label)));
  return scoped(label, build::node(op::Loop{}, Type::nothing(), build::sequence(std::move(body))));
}

}  // namespace

bool always_leaves(const Node& node) {
  if (node.as<op::If>() != nullptr) {
    return always_leaves(node.operands[1]) && always_leaves(node.operands[2]);
  }
  return node.as<op::Leave>() != nullptr ||
         (node.as<op::Sequence>() != nullptr && !node.operands.empty() &&
          always_leaves(node.operands.back()));
}

Node Checker::check(const ast::Block& block, bool is_used) {
  const Scope scope(*this);
  std::vector<Node> statements;
  bool has_left = false;
  for (const ast::ExprPtr& expr : block.statements) {
    Node node = statement(*expr);
    if (has_left) continue;
    has_left = always_leaves(statements.emplace_back(std::move(node)));
    // What follows `if (constant) { return; }` is that branch's `else`.
    if (has_left && std::holds_alternative<ast::If>(expr->node)) {
      return build::sequence(std::move(statements));
    }
  }
  if (block.value) {
    Node last = is_used ? check(*block.value) : statement(*block.value);
    if (!has_left) statements.push_back(std::move(last));
  }
  return build::sequence(std::move(statements));
}

// A condition whose mistake does not keep the code under it from being checked.
Node Checker::guard(const ast::Expr& expr) {
  return attempt([&] { return condition(expr); }).value_or(build::context(Type::boolean(), 0));
}

Node Checker::check(const ast::If& branch, bool is_used) {
  const auto* call = std::get_if<ast::Call>(&branch.condition->node);
  const bool must_be_constant = call != nullptr && call->name == "comptime";
  Node test = is_used || must_be_constant ? condition(*branch.condition) : guard(*branch.condition);
  const auto arm = [&](const ast::ExprPtr& expr) {
    if (!expr) return build::nothing();
    const Scope scope(*this);
    return is_used ? check(*expr) : statement(*expr);
  };
  if (test.constant() != nullptr) {
    const bool holds = test.constant()->bits() != 0;
    if (inference_.sees_dropped_code() && !must_be_constant && !is_used &&
        !branch.condition->span.source->is_library) {
      arm(holds ? branch.otherwise : branch.then);
    }
    return arm(holds ? branch.then : branch.otherwise);
  }
  std::array arms = {arm(branch.then), arm(branch.otherwise)};
  Type type;
  for (const Node& node : arms) {
    if (always_leaves(node)) continue;
    const bool has_none = type.is(Kind::nothing) || node.type.is(Kind::nothing);
    const std::optional<Type> common =
        has_none ? Type::nothing() : common_type(type, node.type, around.settings.max_strlen);
    if (!common) {
      throw Error(
          fmt::format("one branch gives {} and the other {}", type.name(), node.type.name()));
    }
    type = *common;
  }
  if (type.is(Kind::unknown)) type = Type::nothing();
  for (Node& node : arms) {
    if (type.is(Kind::nothing)) continue;
    node = always_leaves(node)
               ? build::sequence(nodes(std::move(node), build::constant(type, zero_value(type))))
               : coerce(std::move(node), type);
  }
  return build::branch(type, std::move(test), std::move(arms[0]), std::move(arms[1]));
}

Node Checker::loop_body(const ast::Expr& body, uint32_t leave) {
  const uint32_t next = ++labels_;
  const Scoped<std::optional<Loop>> loop(frame_->loop, Loop{leave, next});
  return scoped(next, statement(body));
}

Node Checker::check(const ast::While& loop) {
  const uint32_t label = ++labels_;
  Node test = guard(*loop.condition);
  std::vector<Node> body = nodes(loop_body(*loop.body, label));
  if (loop.step) body.push_back(statement(*loop.step));
  return repeat(label, std::move(test), std::move(body));
}

Node Checker::check(const ast::Unroll& loop) {
  const uint64_t count = constant_integer(*loop.count, "the count of `unroll`");
  if (count == 0 || count > limits::unrolled) {
    throw Error(loop.count->span,
                fmt::format("the count of `unroll` is from 1 to {}", limits::unrolled),
                "`for ($i : 0..n)` has no such limit");
  }
  const uint32_t label = ++labels_;
  std::vector<Node> copies;
  copies.reserve(count);
  for (uint64_t i = 0; i < count; ++i) copies.push_back(loop_body(*loop.body, label));
  return scoped(label, build::sequence(std::move(copies)));
}

Node Checker::range_loop(const ast::For& loop) {
  if (loop.sort_key || loop.limit) throw Error("a range takes no `by` and no `limit`");
  Node start = integer(*loop.over);
  Node end = integer(*loop.range_end);
  const Type type = common_type(start.type, end.type, 0).value_or(Type::int64());
  const auto index = static_cast<uint32_t>(program.variables.size());
  const Node counter = build::node(op::Variable{index}, program.variables.emplace_back(type));
  const auto set_counter = [&](Node value) {
    return build::node(op::Assign{index}, Type::nothing(), build::convert(std::move(value), type));
  };
  std::vector<Node> statements = nodes(set_counter(std::move(start)));
  end = keep(build::convert(std::move(end), type), statements);

  const Scope scope(*this);
  const uint32_t label = ++labels_;
  std::vector<Node> body = nodes(declare(loop.variable, &loop, std::nullopt, counter));
  body.push_back(set_counter(arithmetic(BinaryOp::add, counter, build::integer(1))));
  body.push_back(loop_body(*loop.body, label));
  statements.push_back(
      repeat(label, build::binary(BinaryOp::less, counter, std::move(end)), std::move(body)));
  return build::sequence(std::move(statements));
}

Node Checker::check(const ast::For& loop) {
  if (loop.range_end) return range_loop(loop);
  Node list;
  if (const std::optional<std::string> map = map_name(*loop.over)) {
    const std::optional<Type> entry = map_entry_type(*map);
    if (!entry) return build::nothing();
    if (entry->elements()[0] == Type::tuple({})) {
      throw Error(loop.over->span, fmt::format("{} has no keys to loop over", *map));
    }
    list = map_access(MapOp::entries, *map, Type::list(*entry));
  } else {
    list = check(*loop.over);
  }
  if (!list.type.is(Kind::list)) {
    throw Error(loop.over->span,
                fmt::format("`for` runs over a map, a range or a list, not {}", list.type.name()));
  }
  Node limit = loop.limit ? build::convert(integer(*loop.limit), Type::int64())
                          : build::constant(Type::int64(), UINT64_MAX);

  const Scope scope(*this);
  const Type type = list.type.element();
  const auto index = static_cast<uint32_t>(program.variables.size());
  program.variables.push_back(type);
  Slot slot = {.type = type, .is_declared = true};
  frame_->scopes.back()[loop.variable] = Local{&slot, index, std::nullopt};
  Node key = loop.sort_key ? value(*loop.sort_key) : build::integer(0);
  const uint32_t label = ++labels_;
  Node each = build::node(op::Each{index, loop.descending}, Type::nothing(), std::move(list),
                          loop_body(*loop.body, label));
  if (loop.sort_key || loop.limit) {
    each.operands.push_back(std::move(key));
    each.operands.push_back(std::move(limit));
  }
  return scoped(label, std::move(each));
}

Node Checker::check(const ast::Jump& jump) {
  if (jump.kind == ast::JumpKind::leave_loop || jump.kind == ast::JumpKind::next_iteration) {
    if (!frame_->loop) throw Error("`break` and `continue` belong inside a loop");
    return leave(jump.kind == ast::JumpKind::leave_loop ? frame_->loop->leave : frame_->loop->next);
  }
  const ast::Function* function = frame_->function;
  if (jump.kind == ast::JumpKind::leave_probe || function == nullptr ||
      (function->is_macro && !jump.value)) {
    if (!jump.value) return leave_probe();
    return build::sequence(nodes(statement(*jump.value), leave_probe()));
  }
  if (!jump.value) {
    ++frame_->returns;
    return leave(frame_->label);
  }
  Node result = give_result(check(*jump.value));
  return build::sequence(nodes(std::move(result), leave(frame_->label)));
}

Node Checker::leave_probe() const { return leave(probe_label_); }

}  // namespace corescope
