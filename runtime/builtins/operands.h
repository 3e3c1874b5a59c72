// The evaluator leaves each operand of a node in a register of its own. Printers, the builtins of
// this folder and services want them as one list.
#pragma once

#include <span>
#include <vector>

#include "frontend/program/node.h"

namespace corescope {

// The registers with the values of a node's operands. An operation only reads them.
struct Operands {
  std::vector<Value*> registers;
  Value& operator[](size_t index) const { return *registers[index]; }
};

// Copies the value of an operand. A map's entries may be many and are read once, so they are moved.
inline void take_operand(Value& target, Value& value, const Node& operand) {
  if (operand.type.is(Kind::list) && operand.as<op::Map>() != nullptr) {
    target = std::move(value);
  } else {
    target = value;
  }
}

// Makes `tuple` a copy of the operands, in the memory that it has, and gives its parts.
inline std::span<Value> gather(Value& tuple, const Node& node, const Operands& operands) {
  auto& parts = std::get<Value::List>(tuple.data);
  parts.resize(node.operands.size());
  for (size_t i = 0; i < parts.size(); ++i) take_operand(parts[i], operands[i], node.operands[i]);
  return parts;
}

}  // namespace corescope
