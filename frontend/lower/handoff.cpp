// Cuts out of each handler what its side cannot do. A kernel probe sends the raw values of a
// statement, and user space finishes it; user space sends the operands of a kernel-only operation,
// and a small BPF program gives the result.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "frontend/lower/lower.h"
#include "frontend/program/build.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

bool has_float(const Type& type) {
  return type.is(Kind::floating) ||
         (type.is(Kind::tuple) && std::ranges::any_of(type.elements(), has_float));
}

// Floats travel like any word; only working on them is beyond the kernel.
bool is_float_work(const Node& node) {
  const bool computes = node.as<op::Unary>() != nullptr || node.as<op::Binary>() != nullptr ||
                        node.as<op::Convert>() != nullptr;
  return computes && (has_float(node.type) || has_float(node.operands[0].type));
}

bool is_rendering(const Node& node) {
  return node.as<op::Convert>() != nullptr && node.type.is(Kind::string) &&
         node.operands[0].type.is_deferred();
}

bool needs_user_space(const Node& node) {
  const auto* call = node.as<op::Call>();
  const auto* access = node.as<op::Map>();
  return (call != nullptr && needs_user_space(call->builtin)) ||
         (access != nullptr && access->deferred) ||
         (node.as<op::Each>() != nullptr && node.operands.size() > 2) || is_float_work(node) ||
         is_rendering(node);
}

Error misplaced(const Node& node) {
  const char* elsewhere =
      "do this in `begin`, `end` or `interval`, or inside the arguments of printf() or print()";
  if (is_float_work(node)) return {node.span, "the kernel cannot compute with floats", elsewhere};
  if (is_rendering(node)) {
    return {node.span,
            fmt::format("a {} becomes a string only in user space", node.operands[0].type.name()),
            elsewhere};
  }
  if (node.as<op::Each>() != nullptr) {
    return {node.span, "the kernel cannot sort or limit a loop",
            "do this in `begin`, `end` or `interval`"};
  }
  return {node.span, "this works only in user space",
          node.type.is(Kind::list) ? "do this in `begin`, `end` or `interval`" : elsewhere};
}

Node stamped(Node node, const Node& like) {
  for_each_node(node, [&](Node& inner) {
    if (inner.span.source != nullptr) return;
    inner.span = like.span;
    inner.site = like.site;
  });
  return node;
}

// The inputs of one handoff, as they are cut out of its body.
struct Inputs {
  std::vector<Node> values;
  std::vector<Type> types;

  Node take(Node value) {
    if (value.constant() != nullptr) return value;
    Node input =
        stamped(build::node(op::Input{static_cast<uint32_t>(values.size())}, value.type), value);
    types.push_back(value.type);
    values.push_back(std::move(value));
    return input;
  }
};

class OutputCutter {
 public:
  explicit OutputCutter(Program& program) : program_(program) {}

  Node cut(Node statement) {
    const Node place = {.span = statement.span, .site = statement.site};
    Node body = split(std::move(statement), std::nullopt);
    std::vector<uint32_t> maps = maps_in(body);
    program_.outputs.push_back(
        {Type::tuple(std::move(inputs_.types)), std::move(body), std::move(maps)});
    if (!pending_.empty()) {
      // What is left over still has to run after the inputs.
      for (Node& input : inputs_.values) input = keep(program_, std::move(input), earlier_);
    }
    std::ranges::move(pending_, std::back_inserter(earlier_));
    earlier_.push_back({op::Output{static_cast<uint32_t>(program_.outputs.size() - 1)},
                        Type::nothing(), std::move(inputs_.values)});
    return stamped(build::sequence(std::move(earlier_)), place);
  }

 private:
  bool stays_in_kernel(const Node& node) const {
    const auto* variable = node.as<op::Variable>();
    return !needs_user_space(node) &&
           (variable == nullptr || !user_variables_.contains(variable->index)) &&
           std::ranges::all_of(node.operands,
                               [&](const Node& operand) { return stays_in_kernel(operand); });
  }

  // `when` is the condition of the branches around the node, so that the kernel evaluates no more
  // than the script asks for.
  Node split(Node node, const std::optional<Node>& when) {
    if (node.constant() != nullptr) return node;
    if (stays_in_kernel(node)) {
      const Type type = node.type;
      if (when) {
        node = build::branch(
            type, *when, std::move(node),
            type.is(Kind::nothing) ? build::nothing() : build::constant(type, zero_value(type)));
      }
      pending_.push_back(std::move(node));
      return type.is(Kind::nothing) ? build::nothing()
                                    : inputs_.take(build::sequence(std::exchange(pending_, {})));
    }
    const auto* call = node.as<op::Call>();
    const auto* access = node.as<op::Map>();
    if (node.as<op::Scope>() != nullptr || node.as<op::Load>() != nullptr ||
        (access != nullptr && !access->deferred) || node.as<op::Output>() != nullptr ||
        (call != nullptr && needs_kernel(call->builtin))) {
      for_each_node(node, [](const Node& inner) {
        if (needs_user_space(inner)) throw misplaced(inner);
      });
      throw Error(node.span, "the kernel cannot use a value that user space works out");
    }
    if (const auto* assign = node.as<op::Assign>()) user_variables_.insert(assign->index);
    if (node.as<op::If>() != nullptr && stays_in_kernel(node.operands[0])) {
      const auto both = [&](Node test) {
        return when ? build::branch(Type::boolean(), *when, std::move(test), build::boolean(false))
                    : test;
      };
      const Node test = keep(program_, both(std::move(node.operands[0])), pending_);
      node.operands[0] = split(test, std::nullopt);
      node.operands[1] = split(std::move(node.operands[1]), test);
      node.operands[2] =
          split(std::move(node.operands[2]),
                both(build::node(op::Unary{UnaryOp::logical_not}, Type::boolean(), test)));
      return node;
    }
    for (Node& operand : node.operands) operand = split(std::move(operand), when);
    return node;
  }

  Program& program_;
  Inputs inputs_;
  std::vector<Node> earlier_;
  std::vector<Node> pending_;  // statements that the kernel runs before the next input
  std::set<uint32_t> user_variables_;
};

void cut_outputs(Program& program, Node& body) {
  for_each_node(body, [&](Node& node) {
    if (needs_user_space(node) && node.type.is(Kind::nothing) && node.as<op::Each>() == nullptr) {
      node = OutputCutter(program).cut(std::move(node));
    }
  });
  for_each_node(body, [](const Node& node) {
    if (needs_user_space(node)) throw misplaced(node);
  });
}

bool needs_kernel(const Program& program, const Node& node) {
  if (const auto* access = node.as<op::Map>()) {
    const Map& map = program.maps[access->map];
    return (access->op == MapOp::add || access->op == MapOp::update) &&
           map.storage != Storage::local && !map.windowed;
  }
  const auto* call = node.as<op::Call>();
  return node.as<op::Load>() != nullptr || (call != nullptr && needs_kernel(call->builtin));
}

// User space would answer these for this process and this day, and not for the recorded ones.
bool is_about_this_machine(const Node& node) {
  return node.calls(Builtin::uid) || node.calls(Builtin::gid) || node.calls(Builtin::time) ||
         node.type.rendering == Rendering::timestamp ||
         node.type.rendering == Rendering::user_symbol;
}

void cut_services(Program& program, Node& body, bool replaying) {
  std::map<std::pair<uint32_t, bool>, uint32_t> by_map;
  for_each_node(body, [&](Node& node) {
    if (!needs_kernel(program, node) && !(replaying && is_about_this_machine(node))) return;
    if (replaying) {
      throw Error(node.span, "a recording cannot answer this, since it needs the live kernel",
                  "use the event's own fields, or put this behind `!replaying`");
    }
    Inputs inputs;
    const auto* access = node.as<op::Map>();
    for (Node& operand : node.operands) {
      // All the updates of a map share one program, so even their constants are inputs.
      if (access != nullptr && operand.constant() != nullptr) {
        operand = stamped(build::node(op::Sequence{}, operand.type, operand), node);
      }
      operand = inputs.take(std::move(operand));
    }
    auto index = static_cast<uint32_t>(program.services.size());
    if (access != nullptr)
      index = by_map.try_emplace({access->map, node.type.is(Kind::nothing)}, index).first->second;
    Node request = stamped({op::Service{index}, node.type, std::move(inputs.values)}, node);
    if (index == program.services.size()) {
      std::vector<uint32_t> maps = maps_in(node);
      program.services.push_back(
          {Type::tuple(std::move(inputs.types)), std::move(node), std::move(maps)});
    }
    node = std::move(request);
  });
}

}  // namespace

void hand_off(Program& program, bool replaying, Diagnostics& diagnostics) {
  for (const auto* entries : {&program.kernel_entries, &program.user_entries}) {
    for (const uint32_t index : handlers_of(*entries)) {
      try {
        Node& body = program.handlers[index].body;
        entries == &program.kernel_entries ? cut_outputs(program, body)
                                           : cut_services(program, body, replaying);
      } catch (const Error& error) {
        diagnostics.error(error);
      }
    }
  }
}

}  // namespace corescope
