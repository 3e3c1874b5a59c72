#include "frontend/check/control.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/check/calls.h"
#include "frontend/check/conversions.h"
#include "frontend/check/key_prefix.h"
#include "frontend/check/members.h"
#include "frontend/check/operators.h"
#include "frontend/check/variables.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

Node leave(uint32_t label) { return build::node(op::Leave{label}, Type::nothing()); }

Node scoped(uint32_t label, Node body) {
  return build::node(op::Scope{label}, Type::nothing(), std::move(body));
}

Node repeat_while(uint32_t label, Node condition, std::vector<Node> body) {
  body.insert(body.begin(),
              build::branch(Type::nothing(), std::move(condition), build::nothing(), leave(label)));
  return scoped(label, build::node(op::Loop{}, Type::nothing(), build::sequence(std::move(body))));
}

Node loop_body(Checker& checker, const ast::Expr& body, uint32_t leave_label) {
  const uint32_t next_label = checker.scopes.new_label();
  const Scoped<std::optional<LoopLabels>> loop(checker.scopes.frame().loop,
                                               LoopLabels{leave_label, next_label});
  return scoped(next_label, checker.statement(body));
}

// Whether a `return`, `break` or `continue` is among the statements of a branch.
bool has_jump(const ast::ExprPtr& expr) {
  if (!expr) return false;
  if (const auto* branch = std::get_if<ast::If>(&expr->node)) {
    return has_jump(branch->then) || has_jump(branch->otherwise);
  }
  const auto* block = std::get_if<ast::Block>(&expr->node);
  return block != nullptr
             ? std::ranges::any_of(block->statements, has_jump) || has_jump(block->value)
             : std::holds_alternative<ast::Jump>(expr->node);
}

// An `if` that runs either branch, and gives their common type. A branch that always leaves gives
// no value, so it fits any type.
Node join_branches(Checker& checker, Node test, std::array<Node, 2> arms) {
  std::optional<Type> type;
  for (const Node& arm : arms) {
    if (always_leaves(arm)) continue;
    if (!type || type->is(Kind::nothing) || arm.type.is(Kind::nothing)) {
      type = type ? Type::nothing() : arm.type;
      continue;
    }
    const Type first = *type;
    type = common_type(checker, first, arm.type);
    if (!type) {
      throw Error(
          fmt::format("one branch gives {} and the other {}", first.name(), arm.type.name()));
    }
  }
  if (!type) type = Type::nothing();
  for (Node& arm : arms) {
    if (type->is(Kind::nothing)) continue;
    arm = always_leaves(arm)
              ? build::sequence(nodes(std::move(arm), build::constant(*type, zero_value(*type))))
              : coerce(checker, std::move(arm), *type);
  }
  return build::branch(*type, std::move(test), std::move(arms[0]), std::move(arms[1]));
}

// for ($i : start..end)
Node range_loop(Checker& checker, const ast::For& loop) {
  if (loop.sort_key || loop.limit) throw Error("a range takes no `by` and no `limit`");
  const Inference::Mark since = checker.inference.mark();
  Node start = checker.integer(*loop.over);
  Node end = checker.integer(*loop.range_end);
  const Type type = common_type(checker, start.type, end.type).value_or(Type::int64());
  // The script's variable is a copy of the counter, so assigning to it does not change the loop.
  const Node counter = new_variable(checker.program, type);
  const auto set_counter = [&](Node value) {
    return assignment(counter, build::convert(std::move(value), type));
  };
  std::vector<Node> statements = nodes(set_counter(std::move(start)));
  end = keep(checker.program, build::convert(std::move(end), type), statements);

  const Scopes::Block block(checker.scopes);
  const uint32_t label = checker.scopes.new_label();
  std::vector<Node> body =
      nodes(declare_variable(checker, {loop.variable, &loop}, Computed{counter, since}));
  body.push_back(set_counter(arithmetic(checker, BinaryOp::add, counter, build::integer(1))));
  body.push_back(loop_body(checker, *loop.body, label));
  statements.push_back(
      repeat_while(label, build::binary(BinaryOp::less, counter, std::move(end)), std::move(body)));
  return build::sequence(std::move(statements));
}

// In `for ($key, $value : @m)` the two names stand for the parts of each entry. `work` sees them.
Node with_entry_named(Checker& checker, const ast::For& loop, const Local& entry,
                      const std::function<Node()>& work) {
  const Scopes::Block block(checker.scopes);
  if (loop.value_variable.empty()) {
    checker.scopes.bind(loop.variable, entry);
    return work();
  }
  const Type& type = *entry.declared;
  if (!type.is(Kind::tuple) || type.elements().size() != 2) {
    throw Error(loop.over->span, "two variables take the keys and the values of a map");
  }
  std::vector<Node> statements;
  for (const std::string* name : {&loop.variable, &loop.value_variable}) {
    const Inference::Mark since = checker.inference.mark();
    Node whole = read_local(checker, entry);
    // In an early round, inference has no type yet for an entry of which a part is unknown.
    if (!whole.type.is(Kind::tuple)) whole.type = type;
    Node part = build::element(std::move(whole), statements.size());
    statements.push_back(declare_variable(checker, {.name = *name, .site = name, .is_steady = true},
                                          Computed{readable(checker, std::move(part)), since}));
    checker.inference.forget(since);
  }
  statements.push_back(work());
  return build::sequence(std::move(statements));
}

Node list_loop(Checker& checker, const ast::For& loop, Computed list,
               const std::vector<Node>& key_prefix = {}) {
  Inference& inference = checker.inference;
  Local variable = new_local(checker, &loop.body);
  variable.declared = list.node.type.element();
  const Node any_element = build::node(op::Variable{variable.index}, *variable.declared);
  checker.program.variables[variable.index] =
      assign_with_inference(checker, inference.variable(variable.instance),
                            {any_element, list.since}, loop.variable)
          .type;
  inference.forget(list.since);

  Node limit = loop.limit ? build::convert(checker.integer(*loop.limit), Type::int64())
                          : build::constant(Type::int64(), UINT64_MAX);
  Node sort_key = with_entry_named(checker, loop, variable, [&] {
    return loop.sort_key ? checker.value(*loop.sort_key) : build::integer(0);
  });
  const uint32_t label = checker.scopes.new_label();
  Node body = with_entry_named(checker, loop, variable,
                               [&] { return loop_body(checker, *loop.body, label); });
  Node each = build::node(op::Each{variable.index, loop.descending}, Type::nothing(),
                          std::move(list.node), std::move(body));
  if (loop.sort_key || loop.limit) {
    each.operands.push_back(std::move(sort_key));
    each.operands.push_back(std::move(limit));
  }
  if (!key_prefix.empty()) limit_to_prefix(checker, each, key_prefix);
  return scoped(label, std::move(each));
}

Node map_loop(Checker& checker, const ast::For& loop, const MapPlace& place) {
  const std::string& map = place.name;
  const auto check_loop = [&] {
    std::vector<Node> statements;
    const std::vector<Node> prefix = key_prefix(checker, place, statements);
    const Inference::Mark since = checker.inference.mark();
    const Type entry = checker.maps.entry_type(map);
    if (entry.elements()[0] == Type::tuple({})) {
      throw Error(loop.over->span, fmt::format("{} has no keys to loop over", map));
    }
    if (prefix.size() != place.keys.size() && !checker.inference.rests_on_unknown(since)) {
      throw Error(loop.over->span,
                  "a loop takes the first parts of a key, and this is a whole key");
    }
    Node entries = checker.maps.access(MapOp::entries, map, Type::list(entry));
    statements.push_back(list_loop(checker, loop, {std::move(entries), since}, prefix));
    return build::sequence(std::move(statements));
  };
  if (checker.maps.is_written(map) || checker.inference.in_dropped_code) return check_loop();
  // A map that nothing writes is always empty, so the loop is dropped. Reading the map's type asks
  // for another round, should a later block write it after all.
  checker.maps.access(MapOp::size, map, checker.maps.value_type(map));
  checker.check_dropped(check_loop);
  return build::nothing();
}

}  // namespace

Node check_block(Checker& checker, const ast::Block& block, bool is_used) {
  const Scopes::Block scope(checker.scopes);
  std::vector<Node> statements;
  bool has_left = false;
  for (const ast::ExprPtr& expr : block.statements) {
    Node node = checker.statement(*expr);
    if (has_left) continue;
    has_left = always_leaves(statements.emplace_back(std::move(node)));
    // What follows `if (constant) { return; }` is in effect that branch's `else`, and is dropped.
    if (has_left && std::holds_alternative<ast::If>(expr->node)) {
      return build::sequence(std::move(statements));
    }
  }
  if (block.value) {
    Node last = is_used ? checker.check(*block.value) : checker.statement(*block.value);
    if (!has_left) statements.push_back(std::move(last));
  }
  return build::sequence(std::move(statements));
}

Node check_guard(Checker& checker, const ast::Expr& condition) {
  return checker.reporter.attempt([&] { return checker.condition(condition); })
      .value_or(build::context(Type::boolean(), 0));
}

Node check_if(Checker& checker, const ast::If& branch, bool is_used) {
  Inference& inference = checker.inference;
  const auto* call = std::get_if<ast::Call>(&branch.condition->node);
  const bool must_be_constant = call != nullptr && call->name == "comptime";
  const Inference::Mark since = inference.mark();
  Node test = is_used || must_be_constant ? checker.condition(*branch.condition)
                                          : check_guard(checker, *branch.condition);
  // If a branch may jump, the condition also decides about the statements after the `if`.
  std::optional<Inference::Conditions> only_for_the_branches;
  if (!has_jump(branch.then) && !has_jump(branch.otherwise))
    only_for_the_branches.emplace(inference);
  inference.take_as_condition(since);
  // The condition asks about a type that is not known yet, so a later round chooses the branch.
  if (inference.rests_on_unknown(since)) return new_variable(checker.program, Type::literal());

  const auto arm = [&](const ast::ExprPtr& expr) {
    if (!expr) return build::nothing();
    const Scopes::Block scope(checker.scopes);
    return is_used ? checker.check(*expr) : checker.statement(*expr);
  };
  if (test.constant() == nullptr) {
    return join_branches(checker, std::move(test), {arm(branch.then), arm(branch.otherwise)});
  }
  const bool holds = test.constant()->bits() != 0;
  if (!must_be_constant && !is_used && is_users(branch.condition->span)) {
    checker.check_dropped([&] { arm(holds ? branch.otherwise : branch.then); });
  }
  return arm(holds ? branch.then : branch.otherwise);
}

Node check_while(Checker& checker, const ast::While& loop) {
  const uint32_t label = checker.scopes.new_label();
  Node test = check_guard(checker, *loop.condition);
  std::vector<Node> body = nodes(loop_body(checker, *loop.body, label));
  if (loop.step) body.push_back(checker.statement(*loop.step));
  return repeat_while(label, std::move(test), std::move(body));
}

Node check_unroll(Checker& checker, const ast::Unroll& loop) {
  const uint64_t count = checker.constant_integer(*loop.count, "the count of `unroll`");
  if (count == 0 || count > limits::unrolled) {
    throw Error(loop.count->span,
                fmt::format("the count of `unroll` is from 1 to {}", limits::unrolled),
                "`for ($i : 0..n)` has no such limit");
  }
  const uint32_t label = checker.scopes.new_label();
  std::vector<Node> copies;
  copies.reserve(count);
  for (uint64_t i = 0; i < count; ++i) copies.push_back(loop_body(checker, *loop.body, label));
  return scoped(label, build::sequence(std::move(copies)));
}

Node check_for(Checker& checker, const ast::For& loop) {
  if (loop.range_end) return range_loop(checker, loop);
  if (const std::optional<MapPlace> place = checker.maps.place_of(*loop.over)) {
    return map_loop(checker, loop, *place);
  }
  const Inference::Mark since = checker.inference.mark();
  Node list = checker.check(*loop.over);
  if (!list.type.is(Kind::list)) {
    throw Error(loop.over->span,
                fmt::format("`for` runs over a map, a range or a list, not {}", list.type.name()));
  }
  return list_loop(checker, loop, {std::move(list), since});
}

Node check_jump(Checker& checker, const ast::Jump& jump) {
  const ScopeFrame& frame = checker.scopes.frame();
  if (jump.kind == ast::JumpKind::leave_loop || jump.kind == ast::JumpKind::next_iteration) {
    if (!frame.loop) throw Error("`break` and `continue` belong inside a loop");
    return leave(jump.kind == ast::JumpKind::leave_loop ? frame.loop->leave : frame.loop->next);
  }
  // A macro is a piece of its caller's code, so a bare `return` in it leaves the probe.
  const bool leaves_probe = jump.kind == ast::JumpKind::leave_probe || frame.call == nullptr ||
                            (frame.call->function.is_macro && !jump.value);
  if (!leaves_probe) return return_from_call(checker, jump.value.get());
  if (!jump.value) return checker.probe.leave();
  return build::sequence(nodes(checker.statement(*jump.value), checker.probe.leave()));
}

}  // namespace corescope
