// Cuts out of each handler what its side cannot do, and hands that to the other side.
//
// The kernel cannot format text or compute with floats. So a kernel probe sends the raw values of
// such a statement as an *output*, and user space finishes the statement:
//
//   printf("%.1f\n", args.bytes / 1024.0)
//   kernel: Output{0}(args.bytes)       user space: printf("%.1f\n", Input{0} / 1024.0)
//
// User space cannot read the kernel's memory, or add to a shared map atomically. So it passes the
// operands to a *service*, which is a small BPF program that it runs on demand:
//
//   begin { print(*$address); }
//   user space: print(Service{0}($address))       kernel: *Input{0}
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

// The kernel can store a float and pass it on, like any other word, but cannot compute with it.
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
      "do this in `begin`, `end` or `interval`, inside the arguments of printf() or print(), or in "
      "the "
      "condition of an `if` that only prints";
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

// Gives the new nodes of a tree the place in the script that `like` has.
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

// Splits one statement. Each largest part that the kernel can evaluate becomes an input of the
// output, and what is left becomes the output's body.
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
      // These statements came after the last input, so the inputs must be evaluated before them.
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

// Whether the kernel would be none the worse for running `part` of a handler in vain: it changes no
// map, jumps nowhere, and assigns only variables that the rest of the handler does not read.
bool only_prints(const Node& part, const Node& handler) {
  bool has_effect = false;
  std::set<uint32_t> assigned;
  std::set<uint32_t> exits;
  for_each_node(part, [&](const Node& node) {
    const auto* access = node.as<op::Map>();
    has_effect |= access != nullptr && access->op != MapOp::get && access->op != MapOp::has;
    has_effect |= node.calls(Builtin::exit) || node.calls(Builtin::helper) ||
                  node.calls(Builtin::pointer_helper) || node.calls(Builtin::script_loss);
    if (const auto* assign = node.as<op::Assign>()) assigned.insert(assign->index);
    if (const auto* leave = node.as<op::Leave>()) exits.insert(leave->label);
    if (const auto* scope = node.as<op::Scope>()) exits.erase(scope->label);
  });
  const auto reads_in = [&](const Node& tree) {
    size_t reads = 0;
    for_each_node(tree, [&](const Node& node) {
      const auto* variable = node.as<op::Variable>();
      reads += variable != nullptr && assigned.contains(variable->index) ? 1 : 0;
    });
    return reads;
  };
  return !has_effect && exits.empty() && reads_in(part) == reads_in(handler);
}

// Turns `{ if (test) {} else { leave } body }`, which is what a predicate is, into
// `{ if (test) { body } }` where only user space can work out the test.
void move_body_under_predicate(Node& handler) {
  if (handler.as<op::Scope>() == nullptr || handler.operands[0].as<op::Sequence>() == nullptr)
    return;
  std::vector<Node>& statements = handler.operands[0].operands;
  const auto guard = std::ranges::find_if(statements, [&](const Node& node) {
    const auto* leave = node.as<op::If>() != nullptr ? node.operands[2].as<op::Leave>() : nullptr;
    return leave != nullptr && leave->label == handler.as<op::Scope>()->label &&
           node.operands[1].as<op::Sequence>() != nullptr && node.operands[1].operands.empty() &&
           has_user_space_work(node.operands[0]);
  });
  if (guard == statements.end()) return;
  Node body =
      build::sequence({std::move_iterator(guard + 1), std::move_iterator(statements.end())});
  guard->operands[2] = std::exchange(guard->operands[1], stamped(std::move(body), *guard));
  statements.erase(guard + 1, statements.end());
}

// An `if` whose condition only user space can work out goes there whole, if its branches only
// print:
//
//   if (regex_match(comm, "^k")) { printf("%d\n", pid); }   // always sends `comm` and `pid`
void cut_statements(Program& program, Node& node, const Node& handler) {
  const bool is_statement = node.type.is(Kind::nothing) && node.as<op::Each>() == nullptr;
  bool is_decided_later = false;
  for (Node& operand : node.operands) {
    cut_statements(program, operand, handler);
    is_decided_later = is_statement && node.as<op::If>() != nullptr &&
                       &operand == node.operands.data() && has_user_space_work(operand) &&
                       only_prints(node.operands[1], handler) &&
                       only_prints(node.operands[2], handler);
    if (is_decided_later) break;
  }
  if (is_decided_later || (is_statement && needs_user_space(node))) {
    node = OutputCutter(program).cut(std::move(node));
  }
}

void cut_outputs(Program& program, Node& body) {
  for_each_node(body, move_body_under_predicate);
  cut_statements(program, body, body);
  for_each_node(body, [](const Node& node) {
    if (needs_user_space(node)) throw misplaced(node);
  });
}

bool needs_kernel(const Program& program, const Node& node) {
  if (const auto* access = node.as<op::Map>()) {
    const Map& map = program.maps[access->map];
    return (access->op == MapOp::add || access->op == MapOp::update || changed_field(node)) &&
           !map.is_local() && !map.has_windows();
  }
  const auto* call = node.as<op::Call>();
  return node.as<op::Load>() != nullptr || (call != nullptr && needs_kernel(call->builtin));
}

void cut_services(Program& program, Node& body) {
  std::map<std::pair<uint32_t, bool>, uint32_t> by_map;
  for_each_node(body, [&](Node& node) {
    if (!needs_kernel(program, node)) return;
    Inputs inputs;
    const auto* access = changed_field(node) ? nullptr : node.as<op::Map>();
    for (Node& operand : node.operands) {
      // All the updates of a whole value share one program, so even their constants are inputs.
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

bool has_user_space_work(const Node& tree) {
  return needs_user_space(tree) || std::ranges::any_of(tree.operands, has_user_space_work);
}

void hand_off(Program& program, Diagnostics& diagnostics) {
  for (const auto* entries : {&program.kernel_entries, &program.user_entries}) {
    for (const uint32_t index : handlers_of(*entries)) {
      try {
        Node& body = program.handlers[index].body;
        entries == &program.kernel_entries ? cut_outputs(program, body)
                                           : cut_services(program, body);
      } catch (const Error& error) {
        diagnostics.error(error);
      }
    }
  }
}

}  // namespace corescope
