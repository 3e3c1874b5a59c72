#include "frontend/program/tree.h"

#include <set>

namespace corescope {

std::vector<uint32_t> maps_in(const Node& node) {
  std::set<uint32_t> maps;
  for_each_node(node, [&](const Node& inner) {
    if (const auto* access = inner.as<op::Map>()) maps.insert(access->map);
  });
  return {maps.begin(), maps.end()};
}

std::vector<uint32_t> handlers_of(const std::vector<Entry>& entries) {
  std::set<uint32_t> handlers;
  for (const Entry& entry : entries) {
    for (const Case& one : entry.cases) handlers.insert(one.handlers.begin(), one.handlers.end());
  }
  return {handlers.begin(), handlers.end()};
}

void fill_span(Node& node, Span span) {
  if (node.span.source != nullptr) return;
  node.span = span;
  for (Node& operand : node.operands) fill_span(operand, span);
}

bool always_leaves(const Node& node) {
  if (node.as<op::If>() != nullptr) {
    return always_leaves(node.operands[1]) && always_leaves(node.operands[2]);
  }
  return node.as<op::Leave>() != nullptr ||
         (node.as<op::Sequence>() != nullptr && !node.operands.empty() &&
          always_leaves(node.operands.back()));
}

bool is_reference(const Node& node) {
  return node.as<op::Unary>() != nullptr && node.as<op::Unary>()->op == UnaryOp::address_of;
}

std::optional<uint32_t> changed_field(const Node& node) {
  if (node.as<op::Map>() == nullptr || node.operands.size() != 3) return std::nullopt;
  return node.operands[2].constant()->bits();
}

Node new_variable(Program& program, const Type& type) {
  const auto index = static_cast<uint32_t>(program.variables.size());
  return build::node(op::Variable{index}, program.variables.emplace_back(type));
}

Node assignment(const Node& variable, Node value) {
  return build::node(op::Assign{variable.as<op::Variable>()->index}, Type::nothing(),
                     std::move(value));
}

Node keep(Program& program, Node value, std::vector<Node>& statements) {
  if (value.constant() != nullptr || is_reference(value)) return value;
  Node kept = new_variable(program, value.type);
  statements.push_back(assignment(kept, std::move(value)));
  return kept;
}

}  // namespace corescope
