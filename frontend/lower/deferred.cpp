// Printing a map from a kernel probe. The kernel cannot print, and by the time that user space
// could read the map, it may have changed:
//
//   @n++; print(@n); @n++; print(@n);   // would print 2 and 2
//
// So the probe sends the entries as they are now. User space collects them in a private map of the
// same name, and then prints and clears that. Where `is_sent` finds that this will not do, the
// print is *deferred* to user space, with a warning if probes can change the map meanwhile.
#include <fmt/core.h>

#include <map>
#include <set>

#include "frontend/lower/lower.h"
#include "frontend/lower/map_usage.h"
#include "frontend/program/build.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// Thousands of larger keys, such as stacks, would overflow the ring.
constexpr uint32_t most_sent_key_bytes = 256;

// What one handler does to one map.
struct HandlerUse {
  bool writes = false;
  bool prints = false;
  bool empties_after_print = false;
  bool has_deferred = false;
};

bool empties(MapOp op) { return op == MapOp::clear || op == MapOp::zero; }

std::map<uint32_t, HandlerUse> uses_in(const Node& body) {
  std::map<uint32_t, HandlerUse> uses;
  for_each_node(body, [&](const Node& node) {
    const auto* access = node.as<op::Map>();
    if (access == nullptr) return;
    HandlerUse& use = uses[access->map];
    use.writes |= empties(access->op) ||
                  MapOps{access->op}.any_of({MapOp::set, MapOp::add, MapOp::update, MapOp::erase});
    use.prints |= access->op == MapOp::print;
    use.empties_after_print |= empties(access->op) && use.prints;
  });
  return uses;
}

// A probe that sent a map and then emptied it would lose what other CPUs added in between, and only
// user space can bring the times of a dwell up to date.
bool is_sent(const Map& map, const HandlerUse& use, bool probes_write_it) {
  return !use.empties_after_print && !keeps_states(map.value) &&
         (use.writes || map.is_keyless() ||
          (probes_write_it && layout_size(map.key) <= most_sent_key_bytes));
}

Node captured(Program& program, Node print) {
  const uint32_t original = print.as<op::Map>()->map;
  const Map map = program.maps[original];
  const auto copy = static_cast<uint32_t>(program.maps.size());
  program.maps.push_back({.name = map.name,
                          .span = map.span,
                          .key = map.key,
                          .value = map.value,
                          .printed_at_exit = false});
  const auto send = [&](Node key, Node value) {
    return build::node(op::Map{MapOp::set, copy, true}, Type::nothing(), std::move(key),
                       std::move(value));
  };
  std::vector<Node> statements;
  if (map.is_keyless()) {
    const Node key = build::tuple(map.key, {});
    statements.push_back(build::branch(
        Type::nothing(), build::node(op::Map{MapOp::has, original}, Type::boolean(), key),
        send(key, build::node(op::Map{MapOp::get, original}, map.value, key)), build::nothing()));
  } else {
    const auto index = static_cast<uint32_t>(program.variables.size());
    const Node entry = build::node(
        op::Variable{index}, program.variables.emplace_back(Type::tuple({map.key, map.value})));
    statements.push_back(
        build::node(op::Each{index}, Type::nothing(),
                    build::node(op::Map{MapOp::entries, original}, Type::list(entry.type)),
                    send(build::element(entry, 0), build::element(entry, 1))));
  }
  const Span span = print.span;
  print.operation = op::Map{MapOp::print, copy, true};
  statements.push_back(std::move(print));
  statements.push_back(build::node(op::Map{MapOp::clear, copy, true}, Type::nothing()));
  Node result = build::sequence(std::move(statements));
  for_each_node(result, [&](Node& node) { node.span = span; });
  return result;
}

void defer_in(Program& program, Node& body, const std::set<uint32_t>& written,
              Diagnostics& diagnostics) {
  std::map<uint32_t, HandlerUse> uses = uses_in(body);
  for_each_node(body, [&](Node& node) {
    auto* access = std::get_if<op::Map>(&node.operation);
    if (access == nullptr) return;
    HandlerUse& use = uses[access->map];
    // Emptying the map must not overtake the print before it.
    access->deferred = empties(access->op) && use.has_deferred;
    if (access->op != MapOp::print) return;
    const Map& map = program.maps[access->map];
    if (is_sent(map, use, written.contains(access->map))) {
      node = captured(program, std::move(node));
      return;
    }
    access->deferred = use.has_deferred = true;
    if (!written.contains(access->map)) return;
    diagnostics.warning(
        node.span,
        fmt::format("user space prints {} a moment later, so this may show later updates too",
                    map.name),
        "print and empty maps in an `interval`, where the order is exact");
  });
}

}  // namespace

void defer_map_reports(Program& program, Diagnostics& diagnostics) {
  const std::vector<uint32_t> handlers = handlers_of(program.kernel_entries);
  std::set<uint32_t> written;
  for (const uint32_t index : handlers) {
    for (const auto& [map, use] : uses_in(program.handlers[index].body)) {
      if (use.writes) written.insert(map);
    }
  }
  for (const uint32_t index : handlers)
    defer_in(program, program.handlers[index].body, written, diagnostics);
}

}  // namespace corescope
