// Walking a tree of nodes, and asking what a tree does.
#pragma once

#include <optional>
#include <vector>

#include "frontend/program/build.h"
#include "frontend/program/program.h"

namespace corescope {

// Calls `visit` on a node's operands, and then on the node.
template <typename AnyNode, typename Visit>
void for_each_node(AnyNode& node, const Visit& visit) {
  for (auto& operand : node.operands) for_each_node(operand, visit);
  visit(node);
}

// A list of nodes. Unlike a braced list, this moves them and so never copies a tree.
template <typename... Nodes>
std::vector<Node> nodes(Nodes... items) {
  return build::node(op::Sequence{}, {}, std::move(items)...).operands;
}

// The maps that a tree uses, each once.
std::vector<uint32_t> maps_in(const Node& node);

// The indexes of the handlers of these entries, each once.
std::vector<uint32_t> handlers_of(const std::vector<Entry>& entries);

// Gives `span` to the node, and to those of its operands that have none yet.
void fill_span(Node& node, Span span);

// Whether nothing after this statement can run.
bool always_leaves(const Node& node);

// Whether a node is `&` of a variable or a map. Those have no address when the script runs, so such
// a node exists only during checking, until a `*` takes it off again.
bool is_reference(const Node& node);

// A `set` or an `add` of a map may have a third operand, a constant offset into the map's value. It
// then changes only the field that lies there, in place. This gives that offset.
std::optional<uint32_t> changed_field(const Node& node);

// Adds a variable to the program, and gives the node that reads it.
Node new_variable(Program& program, const Type& type);

// The statement that sets a variable, which is given as the node that reads it.
Node assignment(const Node& variable, Node value);

// Makes a value usable more than once. It appends `$temporary = value` to `statements`, and gives
// `$temporary`.
Node keep(Program& program, Node value, std::vector<Node>& statements);

}  // namespace corescope
