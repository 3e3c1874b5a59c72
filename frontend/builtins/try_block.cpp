// `__try({ statements })` is what SystemTap's `try` becomes. It runs the statements up to the first
// fault, and gives the record (failed, message). A fault is a read that fails, a division by zero,
// or a call of errorf(). The back ends know nothing of this: once the statements are checked, and
// their functions inlined, a test is put around each operation that can fail.
//
//   $n = *$p;   becomes   $bytes = buf($p, 8); if ($bytes is empty) { leave } $n = $bytes as a
//   number;
#include "frontend/builtins/rows.h"
#include "frontend/program/abi.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

Type outcome_type() {
  constexpr uint32_t message_size = 128;
  return Type::tuple({Type::boolean(), Type::string(message_size, true)}, {"failed", "message"});
}

class FaultCatcher {
 public:
  FaultCatcher(Program& program, const Node& outcome, uint32_t label)
      : program_(program), outcome_(outcome), label_(label) {}

  void guard(Node& node) {
    if (node.type == outcome_.type) return;  // an inner `try` catches its own faults
    for (Node& operand : node.operands) guard(operand);
    const Span span = node.span;
    const auto* binary = node.as<op::Binary>();
    if (node.as<op::Load>() != nullptr && node.type.size != 0) {
      node = guarded_load(std::move(node));
    } else if (node.calls(Builtin::read_string)) {
      node = guarded_string(std::move(node));
    } else if (node.calls(Builtin::errorf)) {
      const bool is_plain = node.operands.size() == 2 && node.operands[1].type.is(Kind::string);
      node = fail_with(is_plain ? std::move(node.operands[1]) : build::string("error"));
    } else if (binary != nullptr && node.type.is(Kind::integer) &&
               (binary->op == BinaryOp::divide || binary->op == BinaryOp::remainder)) {
      node = guarded_division(std::move(node));
    }
    fill_span(node, span);
  }

 private:
  Node fail_with(Node message) {
    Node text = build::convert(std::move(message), outcome_.type.elements()[1]);
    Node outcome = build::tuple(outcome_.type, nodes(build::boolean(true), std::move(text)));
    return build::sequence(nodes(assignment(outcome_, std::move(outcome)),
                                 build::node(op::Leave{label_}, Type::nothing())));
  }

  Node fail_if_equal(const Node& value, Value faulty, const char* message) {
    Node test =
        build::binary(BinaryOp::equal, value, build::constant(value.type, std::move(faulty)));
    return build::branch(Type::nothing(), std::move(test), fail_with(build::string(message)),
                         build::nothing());
  }

  Node guarded_load(Node load) {
    const auto word = [](uint64_t value) { return build::constant(Type::uint64(), value); };
    const uint32_t size = load.type.is(Kind::pointer) ? 8 : load.type.size;
    Node address =
        build::binary(BinaryOp::add, build::convert(std::move(load.operands[0]), Type::uint64()),
                      word(load.as<op::Load>()->offset));
    std::vector<Node> statements;
    const Node bytes = keep(
        program_, builtin(Builtin::read_buffer, Type::buffer(size), std::move(address), word(size)),
        statements);
    statements.push_back(fail_if_equal(bytes, std::string(), "read fault"));
    statements.push_back(build::node(op::Extract{}, load.type, bytes, word(0)));
    return build::sequence(std::move(statements));
  }

  Node guarded_string(Node read) {
    std::vector<Node> statements;
    read.operands[0] = keep(program_, std::move(read.operands[0]), statements);
    statements.push_back(fail_if_equal(read.operands[0], uint64_t{0}, "read fault"));
    const Node text = keep(program_, std::move(read), statements);
    const std::string mark = std::string(unreadable_mark).substr(0, text.type.size - 1);
    statements.push_back(fail_if_equal(text, mark, "read fault"));
    statements.push_back(text);
    return build::sequence(std::move(statements));
  }

  Node guarded_division(Node division) {
    std::vector<Node> statements;
    for (Node& operand : division.operands)
      operand = keep(program_, std::move(operand), statements);
    statements.push_back(fail_if_equal(division.operands[1], uint64_t{0}, "division by 0"));
    statements.push_back(std::move(division));
    return build::sequence(std::move(statements));
  }

  Program& program_;
  const Node& outcome_;
  uint32_t label_;
};

Node try_block(const Call& call) {
  Checker& checker = call.checker;
  const uint32_t label = checker.new_label();
  const Node outcome = new_variable(checker.program, outcome_type());
  Node body = checker.statement(call[0]);
  FaultCatcher(checker.program, outcome, label).guard(body);
  return build::sequence(
      nodes(assignment(outcome, build::constant(outcome.type, zero_value(outcome.type))),
            build::node(op::Scope{label}, Type::nothing(), std::move(body)), outcome));
}

constexpr FunctionRow try_rows[] = {{"__try", {1, 1}, "(block)", try_block}};

}  // namespace

std::span<const FunctionRow> try_functions() { return try_rows; }

}  // namespace corescope
