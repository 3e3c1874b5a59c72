#include "frontend/check/aggregation_reads.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/calls.h"
#include "frontend/check/conversions.h"
#include "frontend/check/operators.h"
#include "frontend/program/abi.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

constexpr uint64_t state_mask = 0xff;  // of a dwell's first word

Node word_at(Node state, uint64_t index, const Type& type) {
  return build::node(op::Extract{}, type, std::move(state), build::integer(8 * index));
}

Node read_cell(Node state, CellKind kind) {
  const Aggregation& aggregation = state.type.aggregation();
  const Type type = Type::integer(8, aggregation.is_signed || kind == CellKind::count);
  const uint32_t index = aggregation.cell(kind).value_or(Cell{}).word;
  return word_at(std::move(state), index, type);
}

Node read_carries(const Node& state) {
  return word_at(state, state.type.aggregation().cell(CellKind::total).value_or(Cell{}).word + 1,
                 Type::int64());
}

// A script's integers have 64 bits, so it cannot be given a larger total.
Node read_total(Checker& checker, Node state) {
  std::vector<Node> statements;
  state = keep(checker.program, std::move(state), statements);
  Node loss = build::node(op::Call{Builtin::lose}, Type::nothing(),
                          build::integer(static_cast<uint64_t>(Loss::total_too_large)));
  statements.push_back(build::branch(Type::nothing(),
                                     build::convert(read_carries(state), Type::boolean()),
                                     std::move(loss), build::nothing()));
  statements.push_back(read_cell(std::move(state), CellKind::total));
  return build::sequence(std::move(statements));
}

// What `compute` makes of the state, or 0 if the aggregation was never given a value.
Node unless_empty(Checker& checker, Node state, const std::function<Node(const Node&)>& compute) {
  std::vector<Node> statements;
  state = keep(checker.program, std::move(state), statements);
  Node value = compute(state);
  Type type = value.type;
  type.clock = state.type.clock;
  statements.push_back(
      build::branch(type, build::convert(read_cell(state, CellKind::count), Type::boolean()),
                    build::convert(std::move(value), type), build::constant(type, uint64_t{0})));
  return build::sequence(std::move(statements));
}

Node read_extreme(Checker& checker, Node state, CellKind kind) {
  return unless_empty(checker, std::move(state), [&](const Node& kept) {
    Node stored = read_cell(kept, kind);
    Node mask = build::constant(stored.type, kept.type.aggregation().order_mask(kind));
    return build::binary(BinaryOp::bit_xor, std::move(stored), std::move(mask));
  });
}

// Gives `to[i]` where the value is `from[i]`, and otherwise `otherwise`.
Node translate(Checker& checker, Node value, const Words& from, const Words& to, const Type& type,
               uint64_t otherwise) {
  std::vector<Node> statements;
  value = keep(checker.program, as_integer(std::move(value)), statements);
  Node result = build::constant(type, otherwise);
  for (size_t i = from.size(); i-- > 0;) {
    result = build::branch(
        type, build::binary(BinaryOp::equal, value, build::constant(value.type, from[i])),
        build::constant(type, to[i]), std::move(result));
  }
  statements.push_back(std::move(result));
  return build::sequence(std::move(statements));
}

// An enum's values, and the numbers that a dwell gives them.
std::pair<Words, Words> states_of(const Enumeration& states) {
  std::pair<Words, Words> lists;
  for (const auto& [name, value] : states.values) {
    lists.first.push_back(value);
    lists.second.push_back(lists.first.size());
  }
  return lists;
}

// Most enums count from 0, and a state's number is then one more than its value.
bool counts_from_zero(const Enumeration& states) {
  const auto [values, numbers] = states_of(states);
  return std::ranges::equal(values, numbers,
                            [](uint64_t value, uint64_t number) { return value + 1 == number; });
}

Node current_state(Checker& checker, Node dwell) {
  const std::shared_ptr<const Enumeration> states = dwell.type.aggregation().states;
  const auto [values, numbers] = states_of(*states);
  // A key whose clock is stopped must equal none of the enum's values.
  uint64_t stopped = UINT64_MAX;
  while (std::ranges::count(values, stopped) != 0) --stopped;
  Node number = arithmetic(checker, BinaryOp::bit_and, word_at(std::move(dwell), 0, Type::uint64()),
                           build::integer(state_mask));
  const Type type = Type::enumerated(states, 8, true);
  if (counts_from_zero(*states)) {
    return build::convert(
        build::binary(BinaryOp::subtract, build::convert(std::move(number), Type::uint64()),
                      build::constant(Type::uint64(), uint64_t{1})),
        type);
  }
  return translate(checker, std::move(number), numbers, values, type, stopped);
}

Node read_statistic(Checker& checker, Node state, Statistic statistic) {
  switch (statistic) {
    case Statistic::count:
      return read_cell(std::move(state), CellKind::count);
    case Statistic::total:
      return read_total(checker, std::move(state));
    case Statistic::minimum:
      return read_extreme(checker, std::move(state), CellKind::minimum);
    case Statistic::maximum:
      return read_extreme(checker, std::move(state), CellKind::maximum);
    case Statistic::average:
      return unless_empty(checker, std::move(state), [&](const Node& kept) {
        return call_library(checker, "__average",
                            nodes(read_cell(kept, CellKind::total), read_carries(kept),
                                  build::boolean(kept.type.aggregation().total_is_signed()),
                                  read_cell(kept, CellKind::count)));
      });
    case Statistic::state:
      return current_state(checker, std::move(state));
    case Statistic::bucket_total: {
      const Type words = Type::array(Type::int64(), state.type.aggregation().bucket_count());
      return call_library(checker, "__sum_of", nodes(word_at(std::move(state), 0, words)));
    }
    case Statistic::newest:
    case Statistic::state_time:
      break;
  }
  throw Error(fmt::format("a script cannot read this number of {}()", state.type.name()));
}

}  // namespace

Node aggregation_number(Checker& checker, Node state) {
  const AggregationRow& row = state.type.aggregation().row();
  if (row.shape != AggregationShape::number) return state;
  return read_statistic(checker, std::move(state), row.number);
}

Node aggregation_field(Checker& checker, Node state, const std::string& name, Span span) {
  const AggregationRow& row = state.type.aggregation().row();
  std::vector<std::string> names;
  for (const AggregationField& field : row.fields) {
    if (field.name == name) return read_statistic(checker, std::move(state), field.statistic);
    names.emplace_back(field.name);
  }
  throw Error(span, fmt::format("{}() has no field `{}`", row.name, name), suggest(name, names));
}

Node state_number(Checker& checker, Node state) {
  const auto [values, numbers] = states_of(*state.type.enumeration());
  if (!counts_from_zero(*state.type.enumeration()) || state.constant() != nullptr) {
    return translate(checker, std::move(state), values, numbers, Type::literal(), 0);
  }
  std::vector<Node> statements;
  const Node value =
      keep(checker.program, build::convert(std::move(state), Type::uint64()), statements);
  const auto word = [](uint64_t number) { return build::constant(Type::uint64(), number); };
  statements.push_back(
      build::branch(Type::literal(), build::binary(BinaryOp::less, value, word(values.size())),
                    build::convert(build::binary(BinaryOp::add, value, word(1)), Type::literal()),
                    build::integer(0)));
  return build::sequence(std::move(statements));
}

Node time_in_state(Checker& checker, Node dwell, Node state) {
  const Aggregation aggregation = dwell.type.aggregation();
  if (!keeps_states(dwell.type)) {
    throw Error(fmt::format("{}() cannot be indexed", aggregation.name()));
  }
  const Enumeration* states = state.type.enumeration();
  if (states == nullptr || states->values != aggregation.states->values) {
    throw Error(fmt::format("expected a value of enum {}, but this is {}", aggregation.states->name,
                            state.type.name()));
  }
  std::vector<Node> statements;
  dwell = keep(checker.program, std::move(dwell), statements);
  const Node number = keep(checker.program, state_number(checker, std::move(state)), statements);
  Node word = arithmetic(checker, BinaryOp::add, number, build::integer(1));
  Node offset = arithmetic(checker, BinaryOp::multiply, std::move(word), build::integer(8));
  Node time = build::node(op::Extract{}, Type::int64(), dwell, std::move(offset));
  // The time since the last change is not in the cells yet. User space is given cells to which it
  // has been added.
  if (checker.probe.in_kernel()) {
    Node open =
        call_library(checker, "__open_slice", nodes(word_at(dwell, 0, Type::uint64()), number));
    time = arithmetic(checker, BinaryOp::add, std::move(time), std::move(open));
  }
  statements.push_back(build::branch(Type::int64(), build::convert(number, Type::boolean()),
                                     std::move(time), build::constant(Type::int64(), uint64_t{0})));
  return build::sequence(std::move(statements));
}

}  // namespace corescope
