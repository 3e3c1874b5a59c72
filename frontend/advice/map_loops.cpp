// A loop over a map in user space runs over a copy. In the kernel it runs over the map itself, so
// the two differ if the body adds, changes or deletes an entry that the loop has not reached:
//
//   for ($kv : @m) { delete(@m, $kv.0); }       // the same on both sides
//   for ($kv : @m) { @m[$kv.0 + 1] = $kv.1; }   // the kernel may visit the new entry too
//
// The second kind gets a warning. To tell them apart, this finds out whether a key is the loop's
// own.
#include "frontend/advice/map_loops.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <vector>

#include "frontend/program/tree.h"

namespace corescope {
namespace {

// The indexes that lead from the loop's variable to a part of it: {0, 1} for `$kv.0.1`.
using PartPath = std::vector<uint32_t>;

class LoopParts {
 public:
  LoopParts(uint32_t variable, const Node& body) : variable_(variable) {
    for_each_node(body, [&](const Node& node) {
      if (const auto* assign = node.as<op::Assign>()) {
        assigned_[assign->index].push_back(node.operands.data());
      }
    });
  }

  // Which part of the loop's variable the node gives unchanged, if any.
  std::optional<PartPath> path_of(const Node& node) {
    if (const auto* variable = node.as<op::Variable>()) return path_of(variable->index);
    if (node.operands.empty()) return std::nullopt;
    const bool widens =
        node.as<op::Convert>() != nullptr && node.type.size >= node.operands[0].type.size;
    if (widens || node.as<op::Sequence>() != nullptr) return path_of(node.operands.back());
    if (const auto* element = node.as<op::Element>()) {
      std::optional<PartPath> path = path_of(node.operands[0]);
      if (path) path->push_back(element->index);
      return path;
    }
    return node.as<op::Tuple>() != nullptr ? path_of_rebuilt(node) : std::nullopt;
  }

 private:
  // A variable that the body assigns once stands for what it is given. It is taken out of the table
  // while that is looked at, since the value may read the variable itself.
  std::optional<PartPath> path_of(uint32_t variable) {
    auto values = assigned_.extract(variable);
    if (values.empty()) return variable == variable_ ? std::optional(PartPath()) : std::nullopt;
    const bool is_alias = variable != variable_ && values.mapped().size() == 1;
    std::optional<PartPath> path = is_alias ? path_of(*values.mapped().front()) : std::nullopt;
    assigned_.insert(std::move(values));
    return path;
  }

  // `($kv.0.0, $kv.0.1)` is `$kv.0`.
  std::optional<PartPath> path_of_rebuilt(const Node& tuple) {
    std::optional<PartPath> whole;
    for (uint32_t i = 0; i < tuple.operands.size(); ++i) {
      std::optional<PartPath> part = path_of(tuple.operands[i]);
      if (!part || part->empty() || part->back() != i) return std::nullopt;
      part->pop_back();
      if (whole && whole != part) return std::nullopt;
      whole = std::move(part);
    }
    return whole;
  }

  uint32_t variable_;
  std::map<uint32_t, std::vector<const Node*>> assigned_;
};

void check_loop(const Program& program, const Node& loop, Diagnostics& diagnostics) {
  const auto* list = loop.operands[0].as<op::Map>();
  if (list == nullptr || program.maps[list->map].is_keyless()) return;
  const Node& body = loop.operands[1];
  LoopParts parts(loop.as<op::Each>()->variable, body);
  bool has_warned = false;
  for_each_node(body, [&](const Node& node) {
    const auto* access = node.as<op::Map>();
    if (has_warned || access == nullptr || access->map != list->map || access->deferred) return;
    const MapOp what = access->op;
    const bool writes_key =
        what == MapOp::set || what == MapOp::add || what == MapOp::update || what == MapOp::erase;
    const bool writes_all = what == MapOp::clear || what == MapOp::zero;
    if (!writes_all && (!writes_key || parts.path_of(node.operands[0]) == PartPath{0})) return;
    has_warned = true;
    diagnostics.warning(
        node.span,
        fmt::format(
            "this changes other keys of {} inside a loop over it, and in a kernel probe the "
            "loop may or may not see the changes",
            program.maps[list->map].name),
        "write to a second map, or loop in an `interval`, where a loop runs over a copy");
  });
}

}  // namespace

void check_map_loops(const Program& program, Diagnostics& diagnostics) {
  for (const uint32_t index : handlers_of(program.kernel_entries)) {
    for_each_node(program.handlers[index].body, [&](const Node& node) {
      if (node.as<op::Each>() != nullptr) check_loop(program, node, diagnostics);
    });
  }
}

}  // namespace corescope
