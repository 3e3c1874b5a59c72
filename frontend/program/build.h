// Functions that build nodes of the typed tree, for the checker and the probe providers. They fold
// constants as they go: binary(BinaryOp::add, integer(1), integer(2)) returns the constant 3.
#pragma once

#include <optional>

#include "frontend/program/node.h"

namespace corescope::build {

// Unlike a braced list, this moves the operands and so never copies a tree.
template <typename... Nodes>
Node node(Operation operation, Type type, Nodes... operands) {
  Node result{.operation = std::move(operation), .type = std::move(type)};
  result.operands.reserve(sizeof...(operands));
  (result.operands.push_back(std::move(operands)), ...);
  return result;
}

Node constant(Type type, Value value);
Node integer(uint64_t value);  // a literal
Node boolean(bool value);
Node string(std::string text);
Node nothing();

// The operation has the type of `left`. For arithmetic, that type must be 64 bits wide.
Node binary(BinaryOp op, Node left, Node right);
Node convert(Node value, const Type& to);
Node tuple(Type type, std::vector<Node> elements);
Node element(Node tuple, uint32_t index);
// The value of the sequence is that of its last statement.
Node sequence(std::vector<Node> statements);
Node branch(Type type, Node condition, Node then, Node otherwise);
Node lookup(std::shared_ptr<const std::vector<std::string>> table, Node index);

Node context(Type type, uint32_t offset);
Node load(Type type, Node address, int64_t offset = 0);
// Implements `&value`. Only a value that is loaded from memory has an address; any other gives
// nothing.
std::optional<Node> address_of(Node value);

}  // namespace corescope::build
