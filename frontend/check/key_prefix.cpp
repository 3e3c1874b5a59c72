#include "frontend/check/key_prefix.h"

#include "frontend/check/conversions.h"
#include "frontend/check/operators.h"
#include "frontend/types/layout.h"

namespace corescope {

std::vector<Node> key_prefix(Checker& checker, const MapPlace& place,
                             std::vector<Node>& statements) {
  if (place.keys.empty()) return {};
  const Type key = checker.maps.key_type(place.name);
  if (!key.is(Kind::tuple) || key.is_deferred() || place.keys.size() >= key.elements().size()) {
    return {};
  }
  std::vector<Node> parts;
  for (const ast::ExprPtr& part : place.keys) parts.push_back(checker.value(*part));
  // One tuple can be the whole key, as in `delete(@m, (1, "a"))`.
  if (parts.size() == 1 && parts[0].type.is(Kind::tuple) && !parts[0].type.is_deferred() &&
      !common_type(checker, parts[0].type, key.elements()[0])) {
    return {};
  }
  for (Node& part : parts) part = keep(checker.program, std::move(part), statements);
  return parts;
}

void limit_to_prefix(Checker& checker, Node& each, const std::vector<Node>& prefix) {
  const op::Each loop = *each.as<op::Each>();
  const Node entry = build::node(op::Variable{loop.variable}, each.operands[0].type.element());
  Node test = build::boolean(true);
  for (uint32_t i = prefix.size(); i-- > 0;) {
    Node part = build::element(build::element(entry, 0), i);
    test = build::branch(Type::boolean(),
                         comparison(checker, BinaryOp::equal, std::move(part), prefix[i]),
                         std::move(test), build::boolean(false));
  }
  each.operands[1] =
      build::branch(Type::nothing(), test, std::move(each.operands[1]), build::nothing());
  if (each.operands.size() == 2) return;
  // The other entries are sorted to the end, so that `limit` counts only those that are picked.
  Node& order = each.operands[2];
  const Type type = order.type;
  Node rank = build::binary(BinaryOp::equal, test, build::boolean(loop.descending));
  Node key = build::branch(type, test, std::move(order), build::constant(type, zero_value(type)));
  order =
      build::tuple(Type::tuple({Type::boolean(), type}), nodes(std::move(rank), std::move(key)));
}

}  // namespace corescope
