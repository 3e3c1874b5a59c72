#include "runtime/stats/marks.h"

#include <fmt/core.h>

#include <ctime>

#include "frontend/check/events.h"
#include "frontend/lower/lower.h"

namespace corescope {
namespace {

Node stats_word(uint64_t value) { return build::constant(Type::uint64(), value); }

Node mark_notice(size_t row, Mark mark) {
  return build::node(op::Call{Builtin::notice}, Type::nothing(), stats_word(stats_notice),
                     stats_word(row), stats_word(static_cast<uint64_t>(mark)));
}

Node real_time() {
  return build::node(op::Call{Builtin::clock}, Type::uint64(), build::integer(CLOCK_MONOTONIC));
}

class MarkCounter {
 public:
  MarkCounter(Program& program, bool in_kernel) : program_(program), in_kernel_(in_kernel) {}

  void rewrite(Node& handler) {
    const Node place = {.span = handler.span, .site = handler.site};
    visit(handler);
    for_each_node(handler, [&](Node& added) {
      if (added.span.source != nullptr) return;
      added.span = place.span;
      added.site = place.site;
    });
  }

 private:
  // Gives the row of a mark in `node` whose block is still open. A block is the innermost Scope
  // around its marks.
  std::optional<size_t> visit(Node& node) {
    if (const std::optional<size_t> row = marked_row(node)) {
      const auto mark = static_cast<Mark>(node.operands[2].constant()->bits());
      // Only user space knows whether a predicate held that it has to work out itself.
      if (in_kernel_ && (mark != Mark::held || !is_decided_later_[*row])) node = count(*row, mark);
      return row;
    }
    std::optional<size_t> row;
    for (Node& operand : node.operands) {
      const std::optional<size_t> inner = visit(operand);
      if (!inner) continue;
      row = inner;
      if (node.as<op::If>() != nullptr && &operand == node.operands.data()) {
        is_decided_later_[*row] = has_user_space_work(operand);
      }
    }
    if (!row || node.as<op::Scope>() == nullptr) return row;
    node = timed(*row, std::move(node));
    return std::nullopt;
  }

  Node timed(size_t row, Node block) {
    if (!in_kernel_) {
      return build::sequence(
          nodes(mark_notice(row, Mark::entered), std::move(block), mark_notice(row, Mark::left)));
    }
    std::vector<Node> statements = nodes(count(row, Mark::entered));
    const Node start = keep(program_, real_time(), statements);
    statements.push_back(std::move(block));
    statements.push_back(
        count(row, Mark::left, build::binary(BinaryOp::subtract, real_time(), start)));
    return build::sequence(std::move(statements));
  }

  Node count(size_t row, Mark mark, Node amount = stats_word(1)) {
    const Type cpu = Type::integer(4, false);
    const auto [map, is_new] = maps_.try_emplace({row, mark}, program_.maps.size());
    if (is_new) {
      program_.maps.push_back({.name = counter_name(row, mark),
                               .key = cpu,
                               .value = Type::uint64(),
                               .printed_at_exit = false,
                               .capacity = program_.possible_cpus,
                               .storage = storage::SharedArray{},
                               .storage_reason = "it counts for --stats"});
    }
    return build::node(op::Map{MapOp::add, map->second}, Type::nothing(),
                       build::node(op::Call{Builtin::cpu}, cpu), std::move(amount));
  }

  Program& program_;
  bool in_kernel_;
  std::map<size_t, bool> is_decided_later_;  // by row
  std::map<std::pair<size_t, Mark>, uint32_t> maps_;
};

void count_all_marks(Program& program) {
  for (const std::vector<Entry>* entries : {&program.kernel_entries, &program.user_entries}) {
    MarkCounter counter(program, entries == &program.kernel_entries);
    for (const uint32_t index : handlers_of(*entries))
      counter.rewrite(program.handlers[index].body);
  }
}

}  // namespace

const Extension count_marks = {.apply = count_all_marks};

std::string counter_name(size_t row, Mark mark) {
  return fmt::format("@__stats_{}_{}", row, static_cast<int>(mark));
}

std::optional<size_t> marked_row(const Node& node) {
  const Value* first = node.calls(Builtin::notice) ? node.operands[0].constant() : nullptr;
  if (first == nullptr || *first != Value(stats_notice)) return std::nullopt;
  return node.operands[1].constant()->bits();
}

size_t BlockMarker::row_of(Checker& checker, const ast::Probe& block) {
  const Firing& firing = checker.probe.firing("--stats");
  std::string probe;
  if (firing.event != nullptr) {
    probe = firing.event->event.name;
  } else if (!firing.is_one_of_many) {
    probe = checker.probe.tie_to_hook("--stats").name;
  } else {
    for (const ast::ProbeName& name : block.names) probe += (probe.empty() ? "" : ", ") + name.text;
  }
  const auto [number, is_new] = numbers_.try_emplace({&block, probe}, rows.size());
  if (is_new) rows.push_back({probe, block.names.front().span, firing.event != nullptr});
  return number->second;
}

// A constant predicate stays one, since the checker drops the code that it rules out.
Node BlockMarker::predicate(Checker& checker, const ast::Probe& block, const Check& usual) {
  Node test = inner_.predicate(checker, block, usual);
  is_tested_ = test.constant() == nullptr;
  if (!is_tested_ || checker.in_dropped_code()) return test;
  return build::sequence(nodes(mark_notice(row_of(checker, block), Mark::tested), std::move(test)));
}

Node BlockMarker::body(Checker& checker, const ast::Probe& block, const Check& usual) {
  const bool is_tested = block.predicate && is_tested_;
  Node statement = inner_.body(checker, block, usual);
  if (checker.in_dropped_code()) return statement;
  const size_t row = row_of(checker, block);
  std::vector<Node> statements;
  if (!is_tested) statements.push_back(mark_notice(row, Mark::tested));
  statements.push_back(mark_notice(row, Mark::held));
  statements.push_back(std::move(statement));
  return build::sequence(std::move(statements));
}

}  // namespace corescope
