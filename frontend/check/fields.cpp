#include "frontend/check/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "frontend/check/conversions.h"
#include "frontend/check/members.h"
#include "frontend/check/operators.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

using ElementPath = std::vector<uint32_t>;

// `@m[a][b] = 1` is how other languages write two keys.
void refuse_second_brackets(const ast::Index& index) {
  const auto* inner = std::get_if<ast::Index>(&index.object->node);
  if (inner == nullptr || !std::holds_alternative<ast::Map>(inner->object->node)) return;
  throw Error("only a variable, a map or a field of one can be assigned",
              fmt::format("a map's keys share one pair of brackets: write `{}[{}, {}]`",
                          inner->object->span.text(), inner->keys[0]->span.text(),
                          index.keys[0]->span.text()));
}

ElementPath element_path(Checker& checker, Type type, const FieldPlace& place) {
  ElementPath path;
  for (const ast::Expr* step : place.path) {
    if (!type.is(Kind::tuple)) {
      if (const auto* index = std::get_if<ast::Index>(&step->node);
          index != nullptr && path.empty()) {
        refuse_second_brackets(*index);
      }
      throw Error(step->span, fmt::format("a part of {} cannot be assigned", type.name()),
                  "only the fields of a record or a tuple can; traced memory is read-only");
    }
    const auto* member = std::get_if<ast::Member>(&step->node);
    const std::string name =
        member != nullptr ? member->field
                          : std::to_string(checker.constant_integer(
                                *std::get<ast::Index>(step->node).keys[0], "the index of a tuple"));
    path.push_back(tuple_index(type, name, member != nullptr ? member->field_span : step->span));
    type = Type(type.elements()[path.back()]);
  }
  return path;
}

Node read_field(Node whole, const ElementPath& path) {
  for (const uint32_t index : path) whole = build::element(std::move(whole), index);
  return whole;
}

// A tuple like `whole`, but with `field` at the path. It reads `whole` once for each other element.
Node with_field(const Node& whole, std::span<const uint32_t> path, Node field) {
  if (path.empty()) return field;
  std::vector<Node> elements;
  for (uint32_t i = 0; i < whole.type.elements().size(); ++i) {
    elements.push_back(build::element(whole, i));
  }
  elements[path[0]] = with_field(elements[path[0]], path.subspan(1), std::move(field));
  std::vector<Type> types;
  types.reserve(elements.size());
  for (const Node& element : elements) types.push_back(element.type);
  return build::tuple(Type::tuple(std::move(types), whole.type.details->names),
                      std::move(elements));
}

Node change_in_variable(Checker& checker, const FieldPlace& place, std::optional<BinaryOp> op,
                        Computed operand, Gives gives) {
  const std::string& name = std::get<ast::Variable>(place.whole->node).name;
  std::vector<Node> statements;
  Node value = keep(checker.program, std::move(operand.node), statements);
  const Node whole = checker.check(*place.whole);
  const ElementPath path = element_path(checker, whole.type, place);
  Node old = read_field(whole, path);
  if (gives == Gives::old_value) old = keep(checker.program, std::move(old), statements);
  if (op) value = arithmetic(checker, *op, old, std::move(value));
  statements.push_back(write_local(checker, variable_named(checker, name),
                                   {with_field(whole, path, std::move(value)), operand.since},
                                   name));
  if (gives != Gives::nothing) {
    statements.push_back(gives == Gives::old_value ? std::move(old) : read_field(whole, path));
  }
  return build::sequence(std::move(statements));
}

Node change_in_map(Checker& checker, const MapPlace& entry, const FieldPlace& place,
                   std::optional<BinaryOp> op, Computed operand, Gives gives) {
  Maps& maps = checker.maps;
  std::vector<Node> statements;
  const Node key = keep(checker.program, maps.key(entry), statements);
  Node value = keep(checker.program, std::move(operand.node), statements);
  const Node whole = maps.access(MapOp::get, entry.name, maps.value_type(entry.name), nodes(key));
  const ElementPath path = element_path(checker, whole.type, place);
  const Node stored = read_field(whole, path);
  const bool is_atomic = (op == BinaryOp::add || op == BinaryOp::subtract) &&
                         stored.type.is(Kind::integer) && value.type.is_scalar();
  Node old = stored;
  if (is_atomic) {
    value = as_integer(std::move(value));
    // What is subtracted from may go below zero.
    if (op == BinaryOp::subtract) {
      value = arithmetic(checker, *op, build::integer(0), build::convert(value, Type::int64()));
    }
  } else if (op) {
    old = keep(checker.program, stored, statements);
    value = keep(checker.program, arithmetic(checker, *op, old, std::move(value)), statements);
  }
  // Only the type of this write is used. The round in which the types have converged finds the
  // field's type unchanged by it.
  const Node widened = maps.write(entry.name, key, {with_field(whole, path, value), operand.since});
  const Type type = read_field(widened.operands[1], path).type;
  value = coerce(checker, std::move(value), type);

  uint32_t offset = 0;
  const Type* part = &whole.type;
  for (const uint32_t index : path) {
    offset += layout_offset(*part, index);
    part = &part->elements()[index];
  }
  const bool reads_sum = is_atomic && gives != Gives::nothing;
  Node change =
      maps.access(is_atomic ? MapOp::add : MapOp::set, entry.name,
                  reads_sum ? type : Type::nothing(), nodes(key, value, build::integer(offset)));
  statements.push_back(reads_sum && gives == Gives::new_value
                           ? arithmetic(checker, BinaryOp::add, std::move(change), value)
                           : std::move(change));
  if (!is_atomic && gives != Gives::nothing) {
    statements.push_back(gives == Gives::old_value ? std::move(old) : std::move(value));
  }
  return build::sequence(std::move(statements));
}

}  // namespace

std::optional<FieldPlace> field_place(Checker& checker, const ast::Expr& expr) {
  FieldPlace place = {&expr};
  while (!std::holds_alternative<ast::Variable>(place.whole->node) &&
         !checker.maps.place_of(*place.whole)) {
    const auto* member = std::get_if<ast::Member>(&place.whole->node);
    const auto* index = std::get_if<ast::Index>(&place.whole->node);
    if (member == nullptr && (index == nullptr || index->keys.size() != 1)) return std::nullopt;
    place.path.insert(place.path.begin(), place.whole);
    place.whole = member != nullptr ? member->object.get() : index->object.get();
  }
  if (place.path.empty()) return std::nullopt;
  return place;
}

Computed compute_field(Checker& checker, const FieldPlace& place, const ast::Expr& value) {
  const Inference::Mark since = checker.inference.mark();
  Node node = checker.check(value);
  const auto* index = std::get_if<ast::Index>(&place.path.front()->node);
  if (index != nullptr && node.type.is_sample()) refuse_second_brackets(*index);
  require_value(node, value);
  return {std::move(node), since};
}

Node change_field(Checker& checker, const FieldPlace& place, std::optional<BinaryOp> op,
                  Computed operand, Gives gives) {
  if (const std::optional<MapPlace> entry = checker.maps.place_of(*place.whole)) {
    return change_in_map(checker, *entry, place, op, std::move(operand), gives);
  }
  return change_in_variable(checker, place, op, std::move(operand), gives);
}

}  // namespace corescope
