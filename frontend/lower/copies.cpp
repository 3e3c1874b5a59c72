// Replaces a variable that only ever holds one cheap value by that value, so that later steps
// recognise it. `$task = curtask; $task.prio` becomes `curtask.prio`, a pointer that the verifier
// knows. And `$id = tid; @start[$id]` shows that the map is keyed by the thread.
#include <map>

#include "frontend/lower/lower.h"

namespace corescope {

bool is_repeatable(const Node& node) {
  return (node.as<op::Context>() != nullptr && node.type.is_scalar()) ||
         node.calls(Builtin::curtask) || node.calls(Builtin::tid);
}

// A variable is always assigned before it is read, so its only assignment reaches every read.
void replace_copies(Node& body) {
  std::map<uint32_t, int> assignments;
  for_each_node(body, [&](const Node& node) {
    if (const auto* assign = node.as<op::Assign>()) ++assignments[assign->index];
    if (const auto* each = node.as<op::Each>()) ++assignments[each->variable];
  });
  std::map<uint32_t, Node> values;
  for_each_node(body, [&](Node& node) {
    const auto* variable = node.as<op::Variable>();
    const auto* assign = node.as<op::Assign>();
    if (variable != nullptr && values.contains(variable->index)) {
      node.operation = values.at(variable->index).operation;
    } else if (assign != nullptr && assignments[assign->index] == 1 &&
               is_repeatable(node.operands[0])) {
      values[assign->index] = std::move(node.operands[0]);
      node.operation = op::Sequence{};
      node.operands.clear();
    }
  });
}

}  // namespace corescope
