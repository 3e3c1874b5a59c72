// Adds the notices to every handler. `@time[tid] = dwell(Busy)` becomes:
//
//   $key = tid;
//   $after = firing_time << 8 | Busy;
//   $before = update(@time, $key, $after);
//   if ($before != 0) { notice(state_changed, @time, $key, $before, $after); }
//
// The map and the notice use one reading of the clock, and `$before` is the very word that the
// update replaced. So the notices add up to the map's totals exactly, even when CPUs race.
#include "frontend/notices/notices.h"

#include "frontend/program/tree.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

Node unsigned_word(uint64_t value) { return build::constant(Type::uint64(), value); }
Node time_now() { return build::node(op::Call{Builtin::firing_time}, Type::uint64()); }
Node stopped_now() { return build::binary(BinaryOp::shift_left, time_now(), unsigned_word(8)); }

template <typename... Nodes>
Node notice(Notice kind, Nodes... operands) {
  return build::node(op::Call{Builtin::notice}, Type::nothing(),
                     unsigned_word(static_cast<uint64_t>(kind)), std::move(operands)...);
}

Node only_if(Node test, Node statement) {
  return build::branch(Type::nothing(), build::convert(std::move(test), Type::boolean()),
                       std::move(statement), build::nothing());
}

bool prints(const Node& node) {
  const auto* access = node.as<op::Map>();
  return (access != nullptr && access->op == MapOp::print) || node.calls(Builtin::printf) ||
         node.calls(Builtin::print) || node.calls(Builtin::time) || node.calls(Builtin::join) ||
         node.calls(Builtin::errorf) || node.calls(Builtin::warnf) || node.calls(Builtin::cat) ||
         node.calls(Builtin::system) || node.calls(Builtin::row);
}

// Makes the key of a map operation usable more than once.
Node kept_key(Program& program, Node& access, std::vector<Node>& statements) {
  return access.operands[0] = keep(program, std::move(access.operands[0]), statements);
}

Node noticed_update(Program& program, Node update) {
  const uint32_t map = update.as<op::Map>()->map;
  std::vector<Node> statements;
  const Node key = kept_key(program, update, statements);
  Node state = build::convert(std::move(update.operands[1]), Type::uint64());
  const Node after =
      keep(program, build::binary(BinaryOp::bit_or, std::move(state), stopped_now()), statements);
  update.operands[1] = after;
  Node before = unsigned_word(0);
  Node succeeded;
  if (program.maps[map].is_local()) {
    statements.push_back(std::move(update));
    succeeded = build::node(op::Map{MapOp::has, map}, Type::boolean(), key);
  } else {
    update.type = Type::uint64();
    succeeded = before = keep(program, std::move(update), statements);
  }
  statements.push_back(only_if(
      std::move(succeeded), notice(Notice::state_changed, unsigned_word(map), key, before, after)));
  return build::sequence(std::move(statements));
}

// User space sees only a copy of the map, so only a kernel probe can tell the key's last word.
Node noticed_delete(Program& program, Node erase, bool in_kernel) {
  const uint32_t map = erase.as<op::Map>()->map;
  std::vector<Node> statements;
  const Node key = kept_key(program, erase, statements);
  Node before = unsigned_word(0);
  if (in_kernel) {
    Node cells = build::node(op::Map{MapOp::get, map}, program.maps[map].value, key);
    Node word = build::node(op::Extract{}, Type::uint64(), std::move(cells), build::integer(0));
    before =
        keep(program, build::binary(BinaryOp::add, std::move(word), unsigned_word(1)), statements);
  }
  erase.type = Type::boolean();
  Node was_there = keep(program, std::move(erase), statements);
  statements.push_back(only_if(
      was_there, notice(Notice::state_changed, unsigned_word(map), key, before, stopped_now())));
  statements.push_back(std::move(was_there));
  return build::sequence(std::move(statements));
}

Node with_notices(Program& program, Node node, bool in_kernel) {
  if (prints(node)) {
    return build::sequence(nodes(notice(Notice::about_to_print, time_now()), std::move(node)));
  }
  const op::Map access = *node.as<op::Map>();
  if (access.op == MapOp::update) return noticed_update(program, std::move(node));
  if (access.op == MapOp::erase) return noticed_delete(program, std::move(node), in_kernel);
  Node cleared = notice(Notice::map_cleared, unsigned_word(access.map), time_now());
  return build::sequence(nodes(std::move(cleared), std::move(node)));
}

bool changes_states(const Program& program, const Node& node) {
  const auto* access = node.as<op::Map>();
  return access != nullptr && keeps_states(program.maps[access->map].value) &&
         (access->op == MapOp::update || access->op == MapOp::erase || access->op == MapOp::clear);
}

// Gives notices to the nodes of these entries that `is_wanted` picks.
template <typename Test>
void add_notices_to(Program& program, const std::vector<Entry>& entries, Test is_wanted) {
  for (const uint32_t index : handlers_of(entries)) {
    for_each_node(program.handlers[index].body, [&](Node& node) {
      if (!is_wanted(node)) return;
      const Span span = node.span;
      const uint32_t site = node.site;
      node = with_notices(program, std::move(node), &entries == &program.kernel_entries);
      for_each_node(node, [&](Node& added) {
        if (added.span.source != nullptr) return;
        added.span = span;
        added.site = site;
      });
    });
  }
}

void add_notices(Program& program) {
  for (Map& map : program.maps) {
    if (!keeps_states(map.value)) continue;
    Aggregation timed = map.value.aggregation();
    timed.is_given_time = true;
    map.value = Type::aggregated(timed);
  }
  const auto is_wanted = [&](const Node& node) {
    return prints(node) || changes_states(program, node);
  };
  add_notices_to(program, program.kernel_entries, is_wanted);
  add_notices_to(program, program.user_entries, is_wanted);
}

void add_print_times(Program& program) { add_notices_to(program, program.kernel_entries, prints); }

}  // namespace

// Changes of state may come at half a million a second, and get room for about a second.
const Extension all_notices = {.apply = add_notices, .ring_bytes = 32 << 20};
const Extension print_times = {.apply = add_print_times};
const Extension no_notices_for_profile = {.apply = [](Program& /*program*/) {}};

}  // namespace corescope
