// Decides where a checked program's parts live and run: each map's storage, what a kernel probe
// leaves to user space and the reverse, and the layout of the shared memory.
#pragma once

#include "frontend/program/program.h"
#include "system/base/diagnostics.h"

namespace corescope {

Program place(Program program, const Invocation& invocation, Diagnostics& diagnostics);

// The steps of place(), in order.

// Marks the map operations that kernel probes leave to user space.
void defer_map_reports(Program& program, Diagnostics& diagnostics);
void choose_storage(Program& program, const Invocation& invocation, Diagnostics& diagnostics);
void hand_off(Program& program, bool replaying, Diagnostics& diagnostics);

// Calls `visit` on a node's operands, and then on the node.
template <typename AnyNode, typename Visit>
void for_each_node(AnyNode& node, const Visit& visit) {
  for (auto& operand : node.operands) for_each_node(operand, visit);
  visit(node);
}

// The maps that a tree uses, each once.
std::vector<uint32_t> maps_in(const Node& node);
// The indexes of the handlers of these entries, each once.
std::vector<uint32_t> handlers_of(const std::vector<Entry>& entries);

}  // namespace corescope
