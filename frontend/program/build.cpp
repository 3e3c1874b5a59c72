// Constants are folded with the functions of frontend/types/operators.h, which the evaluator uses
// too, so folding cannot change a result.
#include "frontend/program/build.h"

#include <algorithm>

#include "frontend/types/layout.h"
#include "frontend/types/operators.h"

namespace corescope {

const Value* Node::constant() const {
  const auto* constant = as<op::Constant>();
  return constant != nullptr ? &constant->value : nullptr;
}

bool Node::calls(Builtin builtin) const {
  const auto* call = as<op::Call>();
  return call != nullptr && call->builtin == builtin;
}

namespace build {

Node constant(Type type, Value value) {
  return node(op::Constant{std::move(value)}, std::move(type));
}
Node boolean(bool value) { return constant(Type::boolean(), uint64_t{value ? 1U : 0U}); }
Node nothing() { return node(op::Sequence{}, Type::nothing()); }

Node integer(uint64_t value) {
  return constant(value <= INT64_MAX ? Type::literal() : Type::uint64(), value);
}

Node string(std::string text) {
  Type type = Type::string(text.size() + 1, false);
  return constant(std::move(type), std::move(text));
}

Node binary(BinaryOp op, Node left, Node right) {
  Type type = is_comparison(op) ? Type::boolean() : left.type;
  type.is_literal = false;
  if (left.constant() != nullptr && right.constant() != nullptr) {
    // A division by zero is not folded, so that it is counted as a loss when it runs.
    const bool divides = op == BinaryOp::divide || op == BinaryOp::remainder;
    if (!divides || *right.constant() != zero_value(right.type)) {
      Value result = apply(op, left.type, *left.constant(), *right.constant());
      type.is_literal = type == Type::int64() && result.signed_bits() >= 0;
      return constant(std::move(type), std::move(result));
    }
  }
  return node(op::Binary{op}, std::move(type), std::move(left), std::move(right));
}

Node convert(Node value, const Type& to) {
  // An integer's clock, and the aggregation that it is a sample for, exist only in its type.
  const auto as_stored = [](Type type) {
    type.clock = Clock::none;
    if (type.is_sample()) type.details = nullptr;
    return type;
  };
  if (as_stored(value.type) == as_stored(to)) {
    value.type = to;
    return value;
  }
  const bool renders = value.type.rendering != Rendering::none && to.is(Kind::string);
  if (value.constant() != nullptr && !renders) {
    return constant(to, corescope::convert(value.type, to, *value.constant()));
  }
  // Converting the parts spares a copy of the whole, and lets a part be rendered.
  if (value.as<op::Tuple>() != nullptr && to.is(Kind::tuple)) {
    for (size_t i = 0; i < value.operands.size(); ++i) {
      value.operands[i] = convert(std::move(value.operands[i]), to.elements()[i]);
    }
    value.type = to;
    return value;
  }
  return node(op::Convert{}, to, std::move(value));
}

Node tuple(Type type, std::vector<Node> elements) {
  Value::List parts;
  for (const Node& element : elements) {
    if (element.constant() != nullptr) parts.push_back(*element.constant());
  }
  if (parts.size() == elements.size()) return constant(std::move(type), std::move(parts));
  return {.operation = op::Tuple{}, .type = std::move(type), .operands = std::move(elements)};
}

Node element(Node tuple, uint32_t index) {
  Type type = tuple.type.elements()[index];
  if (tuple.constant() != nullptr)
    return constant(std::move(type), tuple.constant()->parts()[index]);
  return node(op::Element{index}, std::move(type), std::move(tuple));
}

Node sequence(std::vector<Node> statements) {
  if (statements.empty()) return nothing();
  Node result = node(op::Sequence{}, statements.back().type);
  for (Node& statement : statements) {
    if (statement.as<op::Sequence>() != nullptr) {
      std::ranges::move(statement.operands, std::back_inserter(result.operands));
    } else if (statement.constant() == nullptr || &statement == &statements.back()) {
      result.operands.push_back(std::move(statement));
    }
  }
  if (result.operands.size() == 1 && result.operands[0].type.kind == result.type.kind) {
    return std::move(result.operands[0]);
  }
  return result;
}

Node branch(Type type, Node condition, Node then, Node otherwise) {
  if (condition.constant() != nullptr) {
    return condition.constant()->bits() != 0 ? std::move(then) : std::move(otherwise);
  }
  return node(op::If{}, std::move(type), std::move(condition), std::move(then),
              std::move(otherwise));
}

Node lookup(std::shared_ptr<const std::vector<std::string>> table, Node index) {
  if (index.constant() != nullptr) {
    return string((*table)[std::min<uint64_t>(index.constant()->bits(), table->size() - 1)]);
  }
  size_t longest = 0;
  for (const std::string& text : *table) longest = std::max(longest, text.size());
  return node(op::Lookup{std::move(table)}, Type::string(longest + 1, false), std::move(index));
}

Node context(Type type, uint32_t offset) { return node(op::Context{offset}, std::move(type)); }

Node load(Type type, Node address, int64_t offset) {
  return node(op::Load{.offset = offset}, std::move(type), std::move(address));
}

std::optional<Node> address_of(Node value) {
  const auto* load = value.as<op::Load>();
  if (load == nullptr) return std::nullopt;
  Node address = binary(BinaryOp::add, convert(std::move(value.operands[0]), Type::uint64()),
                        constant(Type::uint64(), static_cast<uint64_t>(load->offset)));
  return convert(std::move(address), Type::pointer(value.type));
}

}  // namespace build
}  // namespace corescope
