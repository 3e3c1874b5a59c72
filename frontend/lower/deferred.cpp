// Printing a map from a kernel probe. The kernel cannot print, so the probe normally asks user
// space to read and print the map a moment later. By then the map may have changed:
//
//   @n++; print(@n); @n++; print(@n);   // would print 2 and 2
//
// So if the probe itself writes the map, or the map holds only one value, the probe sends the
// entries as they are now. User space collects them in a private map of the same name, and then
// prints and clears that.
#include <fmt/core.h>

#include <map>

#include "frontend/lower/lower.h"
#include "frontend/program/build.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

bool writes(MapOp op) {
  return op == MapOp::set || op == MapOp::add || op == MapOp::update || op == MapOp::erase;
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

void defer_in(Program& program, Node& body, Diagnostics& diagnostics) {
  struct Use {
    bool written = false, emptied = false, printed = false, deferred = false;
  };
  std::map<uint32_t, Use> uses;
  for_each_node(body, [&](const Node& node) {
    const auto* access = node.as<op::Map>();
    if (access == nullptr) return;
    Use& use = uses[access->map];
    use.written |= writes(access->op);
    use.printed |= access->op == MapOp::print;
    use.emptied |= access->op == MapOp::zero || (access->op == MapOp::clear && use.printed);
  });
  for_each_node(body, [&](Node& node) {
    auto* access = std::get_if<op::Map>(&node.operation);
    if (access == nullptr) return;
    Use& use = uses[access->map];
    const Map& map = program.maps[access->map];
    if (access->op == MapOp::print && !use.emptied && !keeps_states(map.value) &&
        (use.written || map.is_keyless())) {
      node = captured(program, std::move(node));
    } else if (access->op == MapOp::print || access->op == MapOp::zero ||
               (access->op == MapOp::clear && use.deferred)) {
      // A clear must not overtake the print before it.
      access->deferred = use.deferred = true;
    } else if (writes(access->op) && use.deferred) {
      diagnostics.warning(
          node.span,
          fmt::format("this may change {} before user space has printed or emptied it", map.name),
          "print and empty maps in an `interval`, where the order is exact");
    }
  });
}

}  // namespace

void defer_map_reports(Program& program, Diagnostics& diagnostics) {
  for (const uint32_t index : handlers_of(program.kernel_entries)) {
    defer_in(program, program.handlers[index].body, diagnostics);
  }
}

}  // namespace corescope
