// The part of the Emitter that handles variables and control flow.
//
// The verifier would follow an ordinary loop through every iteration, and give up on a long one. So
// the body of a loop becomes a function of its own, a callback of the helper bpf_loop, which it
// checks once.
//
// That complicates `break` and `return`, which are Leave nodes, since no jump can lead out of a
// function. Such a Leave stores its label in the scratch area and ends the loop. The code after the
// loop then looks at the stored label, and either jumps to it or ends its own callback in turn.
#include <algorithm>
#include <utility>

#include "codegen/emitter.h"
#include "codegen/maps/access.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// Lists the variables that the node uses, and for each whether it is used inside a loop's callback.
void find_variables(const Node& node, bool in_callback, std::map<uint32_t, bool>& variables) {
  if (const auto* variable = node.as<op::Variable>()) variables[variable->index] |= in_callback;
  if (const auto* assign = node.as<op::Assign>()) variables[assign->index] |= in_callback;
  if (const auto* each = node.as<op::Each>()) variables[each->variable] = true;
  in_callback |= node.as<op::Loop>() || node.as<op::Each>();
  for (const Node& operand : node.operands) find_variables(operand, in_callback, variables);
}

}  // namespace

Reg Emitter::run_body(const Node& body) {
  place_variables(body);
  return evaluate(body);
}

void Emitter::place_variables(const Node& body) {
  constexpr uint32_t kept_for_temporaries = 96;
  std::map<uint32_t, bool> used;
  find_variables(body, false, used);
  for (auto [index, in_callback] : used) {
    const Type& type = unit_.program.variables[index];
    uint32_t size = layout_size(type);
    bool may_be_local = !in_callback && !unit_.frugal;
    if (may_be_local && is_word(type)) {
      variables_[index] = {.address = ir_.local()};
    } else if (may_be_local && frame_.stack_has_room(size + kept_for_temporaries)) {
      variables_[index] = {.address = frame_.stack(size)};
    } else {
      variables_[index] = {.scratch_offset = frame_.reserve_scratch(size)};
    }
  }
}

Reg Emitter::variable_address(uint32_t index) {
  const Variable& variable = variables_.at(index);
  return variable.scratch_offset ? frame_.scratch(*variable.scratch_offset) : variable.address;
}

Reg Emitter::emit(const op::Variable& variable, const Node& node, const Into& /*into*/) {
  Reg address = variable_address(variable.index);
  return unit_.frugal && is_word(node.type) ? ir_.load_afresh(address)
                                            : load_value(ir_, node.type, address);
}

Reg Emitter::emit(const op::Assign& assign, const Node& node, const Into& /*into*/) {
  const Node& value = node.operands[0];
  if (is_word(value.type)) {
    Reg word = evaluate(value);
    bool is_tracked = !variables_.at(assign.index).scratch_offset;
    ir_.store(variable_address(assign.index), is_tracked ? blur(word) : word);
    return word;
  }
  bool needs_old_value = any_node(value, [&](const Node& part) {
    const auto* read = part.as<op::Variable>();
    const auto* write = part.as<op::Assign>();
    return (read && read->index == assign.index) || (write && write->index == assign.index) ||
           (part.as<op::Leave>() && labels_.contains(part.as<op::Leave>()->label));
  });
  if (needs_old_value) {
    Reg copy = frame_.temporary(layout_size(value.type));
    store(value, copy);
    store_value(unit_, value.type, variable_address(assign.index), copy);
  } else {
    store(value, variable_address(assign.index));
  }
  return 0;
}

void Emitter::run(const Node& node) {
  Frame::Mark mark(frame_);
  evaluate(node);
}

Reg Emitter::emit(const op::Sequence& /*sequence*/, const Node& node, const Into& into) {
  for (const Node& statement : node.operands) {
    bool gives_value = &statement == &node.operands.back() && !node.type.is(Kind::nothing);
    if (gives_value) return evaluate(statement, into);
    run(statement);
  }
  return 0;
}

// Jumps to `yes` or `no` by the condition. This is cheaper than computing a 0 or a 1 and testing
// that, since BPF can only compare as part of a jump.
void Emitter::test(const Node& condition, Block yes, Block no) {
  const auto* unary = condition.as<op::Unary>();
  const auto* binary = condition.as<op::Binary>();
  ir_.at(condition.span);
  if (condition.as<op::If>()) {
    Block first = ir_.block();
    Block second = ir_.block();
    test(condition.operands[0], first, second);
    ir_.resume(first);
    test(condition.operands[1], yes, no);
    ir_.resume(second);
    test(condition.operands[2], yes, no);
  } else if (condition.calls(Builtin::unlikely)) {
    test(condition.operands[0], yes, no);
  } else if (unary && unary->op == UnaryOp::logical_not) {
    test(condition.operands[0], no, yes);
  } else if (binary && is_comparison(binary->op)) {
    ir_.branch(comparison(condition, binary->op), yes, no);
  } else {
    ir_.branch(evaluate(condition) != 0, yes, no);
  }
}

Reg Emitter::emit(const op::If& /*branch*/, const Node& node, const Into& into) {
  bool has_value = !node.type.is(Kind::nothing);
  Reg result = !has_value ? 0 : is_word(node.type) ? ir_.local() : destination(node, into);
  const bool is_unlikely = node.operands[0].calls(Builtin::unlikely);
  std::array<Block, 2> branches{is_unlikely ? ir_.rare_block() : ir_.block(), ir_.block()};
  Block done = ir_.block();
  test(node.operands[0], branches[0], branches[1]);
  for (size_t i = 0; i < branches.size(); ++i) {
    ir_.resume(branches[i]);
    const bool is_rare = i == 0 && is_unlikely;
    const bool outer = std::exchange(wants_short_code_, wants_short_code_ || is_rare);
    const bool was_frequent = std::exchange(frame_.is_frequent, frame_.is_frequent && !is_rare);
    if (has_value) {
      store(node.operands[1 + i], result);
    } else {
      run(node.operands[1 + i]);
    }
    wants_short_code_ = outer;
    frame_.is_frequent = was_frequent;
    ir_.jump(done);
  }
  ir_.resume(done);
  return is_word(node.type) ? blur(ir_.load(result)) : result;
}

Reg Emitter::emit(const op::Scope& scope, const Node& node, const Into& /*into*/) {
  Block end = ir_.block();
  labels_[scope.label] = {end, frame_.depth()};
  run(node.operands[0]);
  labels_.erase(scope.label);
  ir_.resume(end);
  return 0;
}

void Emitter::leave(uint32_t label) {
  const Label& target = labels_.at(label);
  if (target.depth == frame_.depth()) return ir_.jump(target.end);
  escaping_.insert(label);
  ir_.store(frame_.scratch(offsetof(ScratchHeader, pending_label)), uint64_t{label} + 1);
  ir_.finish(1);
}

Reg Emitter::emit(const op::Leave& leave, const Node& /*node*/, const Into& /*into*/) {
  this->leave(leave.label);
  return 0;
}

// Emits `call`, which runs a loop, and then the code that completes any Leave that ended the loop.
void Emitter::run_callbacks(const Ir::Action& call) {
  std::set<uint32_t> outer = std::exchange(escaping_, {});
  call();
  std::set<uint32_t> escaped = std::exchange(escaping_, std::move(outer));
  Reg pending = frame_.scratch(offsetof(ScratchHeader, pending_label));
  for (uint32_t label : escaped) {
    ir_.when(ir_.load(pending) == uint64_t{label} + 1, [&] {
      ir_.store(pending, 0);
      leave(label);
    });
  }
}

Reg Emitter::emit(const op::Loop& /*loop*/, const Node& node, const Into& /*into*/) {
  // The round that reports the bound must come before the one in which the Frame cuts a loop off.
  uint64_t bound =
      std::min<uint64_t>(unit_.program.settings.max_loop_iterations, Frame::most_rounds - 2);
  run_callbacks([&] {
    frame_.loop(node.site, [&](Block stop) {
      Reg iterations = frame_.scratch(offsetof(ScratchHeader, iterations));
      Reg before = ir_.load(iterations);
      ir_.store(iterations, before + 1);
      ir_.rarely(bound <= before, [&] {
        ir_.when(before == bound, [&] { unit_.lose(node.site, Loss::loop_bound); });
        ir_.jump(stop);
      });
      run(node.operands[0]);
    });
  });
  return 0;
}

Reg Emitter::emit(const op::Each& each, const Node& node, const Into& /*into*/) {
  const auto* list = node.operands[0].as<op::Map>();
  if (!list || node.operands.size() > 2) {
    throw Error(node.span, "a probe in the kernel can only loop over a map, and in no order",
                "do this in `interval` or `end`");
  }
  const Map& map = unit_.program.maps[list->map];
  const Type& entry = unit_.program.variables[each.variable];
  run_callbacks([&] {
    MapAccess(frame_, list->map, node.site).each([&](Reg key, Reg value) {
      Reg address = variable_address(each.variable);
      store_value(unit_, map.key, address, key);
      convert_into(frame_, map.value, entry.elements()[1], value,
                   address + layout_offset(entry, 1));
      run(node.operands[1]);
    });
  });
  return 0;
}

}  // namespace corescope
