#include "frontend/check/assignments.h"

#include <fmt/core.h>

#include "frontend/check/conversions.h"
#include "frontend/check/fields.h"
#include "frontend/check/operators.h"
#include "frontend/check/variables.h"

namespace corescope {
namespace {

// The way out for something that cannot be assigned or changed.
std::string help_for_target(const ast::Expr& target) {
  if (std::holds_alternative<ast::Name>(target.node)) {
    return "a variable starts with `$`, and a map with `@`; to compare, write `==`";
  }
  if (const auto* index = std::get_if<ast::Index>(&target.node)) {
    if (const auto* name = std::get_if<ast::Name>(&index->object->node)) {
      return fmt::format("a map's name starts with `@`: write `@{}`", name->name);
    }
  }
  return "traced memory is read-only";
}

// Runs `declare`. If that has a mistake the variable is declared all the same, with an unknown
// type. Its later uses are then passed over in silence, so that one mistake gives one message.
Node declare_despite_mistakes(Checker& checker, const std::string& name, const void* site,
                              const std::function<Node()>& declare) {
  try {
    return declare();
  } catch (const Error&) {
    if (!checker.scopes.is_in_this_block(name)) checker.scopes.bind(name, new_local(checker, site));
    throw;
  }
}

Node assign_to_variable(Checker& checker, const std::string& name, const ast::Assign& assign) {
  if (const Binding* binding = checker.scopes.find(name)) {
    return write_local(checker, std::get<Local>(*binding), compute(checker, *assign.value), name);
  }
  return declare_despite_mistakes(checker, name, &assign, [&] {
    return declare_variable(checker, {name, &assign}, compute(checker, *assign.value));
  });
}

// `@m[key] += n` on an integer is one atomic operation, which gives the value before.
Node add_atomically(Checker& checker, const std::string& map, Node key, Node amount, Gives gives) {
  const Type type = amount.type;
  if (gives != Gives::new_value) {
    return checker.maps.access(MapOp::add, map, gives == Gives::nothing ? Type::nothing() : type,
                               nodes(std::move(key), std::move(amount)));
  }
  std::vector<Node> statements;
  key = keep(checker.program, std::move(key), statements);
  amount = keep(checker.program, std::move(amount), statements);
  Node old = checker.maps.access(MapOp::add, map, type, nodes(std::move(key), amount));
  statements.push_back(arithmetic(checker, BinaryOp::add, std::move(old), std::move(amount)));
  return build::sequence(std::move(statements));
}

Node modify_map(Checker& checker, const MapPlace& place, BinaryOp op, Computed operand,
                Gives gives) {
  Maps& maps = checker.maps;
  Node key = maps.key(place);
  if (operand.node.type.is_scalar()) operand.node = as_integer(std::move(operand.node));
  // `@n++` may be the only assignment to @n, so the operand counts as one. What is subtracted from
  // may go below zero.
  if (operand.node.type.is_number()) {
    const bool may_be_negative = op == BinaryOp::subtract && operand.node.type.is(Kind::integer);
    Node first = may_be_negative ? build::constant(Type::int64(), uint64_t{0}) : operand.node;
    maps.write(place.name, key, {std::move(first), operand.since});
  }
  const Inference::Mark before_read = checker.inference.mark();
  const Type type = maps.value_type(place.name);
  if ((op == BinaryOp::add || op == BinaryOp::subtract) && type.is(Kind::integer) &&
      operand.node.type.is(Kind::integer)) {
    if (op == BinaryOp::subtract) {
      operand.node = arithmetic(checker, op, build::integer(0), std::move(operand.node));
    }
    if (gives == Gives::nothing) checker.inference.forget(before_read);
    return add_atomically(checker, place.name, std::move(key),
                          coerce(checker, std::move(operand.node), type), gives);
  }
  std::vector<Node> statements;
  key = keep(checker.program, std::move(key), statements);
  const Node old = keep(checker.program, maps.read(place.name, key), statements);
  const Node result =
      keep(checker.program, arithmetic(checker, op, old, std::move(operand.node)), statements);
  statements.push_back(maps.write(place.name, std::move(key), {result, operand.since}));
  if (gives != Gives::nothing) statements.push_back(gives == Gives::old_value ? old : result);
  return build::sequence(std::move(statements));
}

Node modify(Checker& checker, const ast::Expr& target, BinaryOp op, Computed operand, Gives gives) {
  if (const std::optional<MapPlace> place = checker.maps.place_of(target)) {
    return modify_map(checker, *place, op, std::move(operand), gives);
  }
  if (const std::optional<FieldPlace> field = field_place(checker, target)) {
    return change_field(checker, *field, op, std::move(operand), gives);
  }
  const auto* variable = std::get_if<ast::Variable>(&target.node);
  if (variable == nullptr) {
    throw Error(target.span, "only a variable or a map can be changed", help_for_target(target));
  }
  std::vector<Node> statements;
  Node old = checker.check(target);
  if (gives == Gives::old_value) old = keep(checker.program, std::move(old), statements);
  Node result = arithmetic(checker, op, old, std::move(operand.node));
  const Local& local = variable_named(checker, variable->name);
  statements.push_back(
      write_local(checker, local, {std::move(result), operand.since}, variable->name));
  if (gives != Gives::nothing) {
    statements.push_back(gives == Gives::old_value ? std::move(old) : read_local(checker, local));
  }
  return build::sequence(std::move(statements));
}

}  // namespace

Node check_let(Checker& checker, const ast::Let& let) {
  if (checker.scopes.is_in_this_block(let.name)) {
    throw Error(fmt::format("{} is already declared in this block", let.name));
  }
  return declare_despite_mistakes(checker, let.name, &let, [&] {
    std::optional<Computed> value;
    std::optional<Type> type;
    if (let.value) value = compute(checker, *let.value);
    if (let.type) type = checker.names.type_of(*let.type);
    return declare_variable(checker, {let.name, &let, std::move(type)}, std::move(value));
  });
}

Node assign_to_map(Checker& checker, const MapPlace& place, const ast::Expr& value, bool is_used) {
  Node key = checker.maps.key(place);
  const Inference::Mark since = checker.inference.mark();
  Node assigned = checker.check(value);
  if (!assigned.type.is_sample()) require_value(assigned, value);
  if (!is_used || assigned.type.is_sample()) {
    return checker.maps.write(place.name, std::move(key), {std::move(assigned), since});
  }
  std::vector<Node> statements;
  key = keep(checker.program, std::move(key), statements);
  assigned = keep(checker.program, std::move(assigned), statements);
  statements.push_back(checker.maps.write(place.name, std::move(key), {assigned, since}));
  statements.push_back(std::move(assigned));
  return build::sequence(std::move(statements));
}

Node check_assignment(Checker& checker, const ast::Assign& assign, bool is_used) {
  const ast::Expr& target = *assign.target;
  if (assign.op) {
    return modify(checker, target, *assign.op, compute(checker, *assign.value),
                  is_used ? Gives::new_value : Gives::nothing);
  }
  if (const std::optional<MapPlace> place = checker.maps.place_of(target)) {
    return assign_to_map(checker, *place, *assign.value, is_used);
  }
  if (const std::optional<FieldPlace> field = field_place(checker, target)) {
    return change_field(checker, *field, std::nullopt,
                        compute_field(checker, *field, *assign.value),
                        is_used ? Gives::new_value : Gives::nothing);
  }
  if (const auto* variable = std::get_if<ast::Variable>(&target.node)) {
    Node statement = assign_to_variable(checker, variable->name, assign);
    if (!is_used) return statement;
    return build::sequence(nodes(std::move(statement), read_variable(checker, variable->name)));
  }
  if (const auto* name = std::get_if<ast::Name>(&target.node);
      name != nullptr && name->name == "_") {
    Node discarded = checker.check(*assign.value);
    if (discarded.type.is_sample()) require_value(discarded, *assign.value);
    return build::node(op::Sequence{}, Type::nothing(), std::move(discarded));
  }
  throw Error(target.span, "only a variable or a map can be assigned", help_for_target(target));
}

Node check_increment(Checker& checker, const ast::Increment& increment, bool is_used) {
  const Gives gives = !is_used              ? Gives::nothing
                      : increment.is_prefix ? Gives::new_value
                                            : Gives::old_value;
  return modify(checker, *increment.target, increment.op,
                {build::integer(1), checker.inference.mark()}, gives);
}

}  // namespace corescope
