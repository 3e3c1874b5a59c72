// A block that reads `retval` or `args` is checked once for each of its hooks, since each function
// has types of its own. Many of the results come out equal:
//
//   uretprobe:./server:handle_* { @ = sum(retval); }
//
// gives one tree for all the functions that return an int, and another for those that return a
// long. Hooks with equal trees are given one handler here, so that they can share one BPF program.
#include "frontend/lower/equal_handlers.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace corescope {
namespace {

// A handler is compared with at most this many others, so that thousands of different ones stay
// cheap.
constexpr size_t most_shapes = 256;

// Pairs the numbers in one tree with those in another, one to one.
class Pairing {
 public:
  bool pair(uint32_t left, uint32_t right) {
    return forward_.try_emplace(left, right).first->second == right &&
           backward_.try_emplace(right, left).first->second == left;
  }

 private:
  std::map<uint32_t, uint32_t> forward_, backward_;
};

// Two trees are equal if they differ only in the numbers of their variables and labels.
class TreeComparison {
 public:
  bool equal(const Node& left, const Node& right) {
    if (left.operation.index() != right.operation.index() ||
        left.operands.size() != right.operands.size() || left.span != right.span ||
        left.type != right.type) {
      return false;
    }
    const auto same_operation = [&]<typename Op>(const Op& operation) {
      if constexpr (std::is_empty_v<Op>) {
        return true;
      } else {
        return same(operation, *right.as<Op>());
      }
    };
    return std::visit(same_operation, left.operation) &&
           std::ranges::equal(
               left.operands, right.operands,
               [&](const Node& one, const Node& other) { return equal(one, other); });
  }

 private:
  // The structured bindings stop compiling when an operation gains a field that is not compared.
  static bool same(const op::Constant& left, const op::Constant& right) {
    const auto& [value] = left;
    return value == right.value;
  }
  bool same(const op::Variable& left, const op::Variable& right) {
    const auto& [index] = left;
    return variables_.pair(index, right.index);
  }
  bool same(const op::Assign& left, const op::Assign& right) {
    const auto& [index] = left;
    return variables_.pair(index, right.index);
  }
  bool same(const op::Each& left, const op::Each& right) {
    const auto& [variable, descending] = left;
    return variables_.pair(variable, right.variable) && descending == right.descending;
  }
  bool same(const op::Scope& left, const op::Scope& right) {
    const auto& [label] = left;
    return labels_.pair(label, right.label);
  }
  bool same(const op::Leave& left, const op::Leave& right) {
    const auto& [label] = left;
    return labels_.pair(label, right.label);
  }
  static bool same(const op::Lookup& left, const op::Lookup& right) {
    const auto& [table] = left;
    return table == right.table || *table == *right.table;
  }
  static bool same(const op::Load& left, const op::Load& right) {
    const auto& [offset, direct] = left;
    return offset == right.offset && direct == right.direct;
  }
  static bool same(const op::Map& left, const op::Map& right) {
    const auto& [operation, map, deferred] = left;
    return operation == right.op && map == right.map && deferred == right.deferred;
  }
  template <typename Op>
  static bool same(const Op& left, const Op& right) {
    const auto& [left_field] = left;
    const auto& [right_field] = right;
    return left_field == right_field;
  }

  Pairing variables_, labels_;
};

// Drops the handlers that no hook runs any more. The others keep their order.
void drop_unused_handlers(CheckedScript& script) {
  std::map<uint32_t, uint32_t> new_index;
  for (const Trigger& trigger : script.triggers) {
    for (const uint32_t handler : trigger.handlers) new_index[handler] = 0;
  }
  std::vector<Handler> kept;
  for (auto& [old_index, index] : new_index) {
    index = kept.size();
    kept.push_back(std::move(script.program.handlers[old_index]));
  }
  script.program.handlers = std::move(kept);
  for (Trigger& trigger : script.triggers) {
    for (uint32_t& handler : trigger.handlers) handler = new_index[handler];
  }
}

}  // namespace

void share_equal_handlers(CheckedScript& script) {
  const Program& program = script.program;
  using Block = std::tuple<const HookKind*, const Source*, uint32_t>;  // and where it starts
  std::map<Block, std::vector<uint32_t>> shapes;
  std::map<uint32_t, uint32_t> replacements;
  for (Trigger& trigger : script.triggers) {
    const HookKind& kind = program.hooks[trigger.hook].kind();
    if (kind.sharing == HookSharing::none) continue;
    for (uint32_t& index : trigger.handlers) {
      const auto [replacement, is_new] = replacements.try_emplace(index, index);
      if (is_new) {
        const Handler& handler = program.handlers[index];
        std::vector<uint32_t>& known = shapes[{&kind, handler.span.source, handler.span.begin}];
        const auto twin = std::ranges::find_if(known, [&](uint32_t other) {
          return TreeComparison().equal(handler.body, program.handlers[other].body);
        });
        if (twin != known.end()) {
          replacement->second = *twin;
        } else if (known.size() < most_shapes) {
          known.push_back(index);
        }
      }
      index = replacement->second;
    }
  }
  drop_unused_handlers(script);
}

}  // namespace corescope
