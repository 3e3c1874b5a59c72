// Turns a typed tree into a Routine. Translating a node appends the steps that work out its value,
// and gives the register in which they leave it. Many nodes need no step at all: a constant, a
// variable and a part of a tuple are registers already.
#include "runtime/evaluate/routine.h"

#include <unordered_set>

#include "frontend/program/tree.h"
#include "frontend/types/layout.h"
#include "frontend/types/operators.h"

namespace corescope {
namespace {

uint64_t& word_in(Value& scalar) { return std::get<uint64_t>(scalar.data); }
Value::List& parts_in(Value& value) { return std::get<Value::List>(value.data); }

// The parts of a tuple's register are registers too, so they must stay where they are. Copying a
// tuple into a register leaves them there, but moving one would not.
void assign(Value& target, const Value& source) {
  if (const auto* bits = std::get_if<uint64_t>(&source.data)) {
    word_in(target) = *bits;  // this spares a call
  } else {
    target = source;
  }
}

class Translator {
 public:
  Translator(Operations& operations, Routine& routine) : operations_(operations), out_(routine) {}

  void translate(const Node& body) {
    for_each_node(body, [&](const Node& node) {
      if (const auto* assign = node.as<op::Assign>()) ++assignments_[assign->index];
      if (const auto* each = node.as<op::Each>()) ++assignments_[each->variable];
    });
    value(body);
    place(end_);
  }

 private:
  using Label = std::vector<size_t>;  // the steps that jump to a place that is still to come

  void jump(Label& label, std::function<bool()> test = nullptr) {
    label.push_back(out_.steps.size());
    out_.steps.push_back({std::move(test)});
  }

  void place(const Label& label) {
    for (const size_t step : label) out_.steps[step].target = out_.steps.size();
  }

  void add_step(auto work) {
    out_.steps.push_back({[work] {
      work();
      return false;
    }});
  }

  Value& fresh(const Type& type) { return out_.registers.emplace_back(zero_value(type)); }

  // The general case: the operands are evaluated in order, and passed to Operations::compute.
  Value& emit_computed(const auto& operation, const Node& node) {
    Value& result = fresh(node.type);
    add_step([&result, &operation, &node, &all = operations_, operands = operands_of(node)] {
      Value computed = all.compute(operation, node, operands);
      if (node.type.is_scalar() || node.type.is(Kind::tuple)) return assign(result, computed);
      if (!node.type.is(Kind::nothing)) result = std::move(computed);
    });
    return result;
  }
  Value& emit(const auto& operation, const Node& node) { return emit_computed(operation, node); }

  Value& value(const Node& node) {
    return std::visit([&](const auto& operation) -> Value& { return emit(operation, node); },
                      node.operation);
  }

  Value& variable(uint32_t index) {
    Value*& held = variables_[index];
    if (held == nullptr) held = &fresh(operations_.program.variables[index]);
    if (assignments_[index] > 1) changing_.insert(held);
    return *held;
  }

  Value& copy(Value& target, Value& source, const Type& type) {
    if (!type.is(Kind::nothing)) add_step([&target, &source] { assign(target, source); });
    return target;
  }

  // The node's value in a register that no later assignment changes.
  Value& lasting(const Node& node) {
    Value& held = value(node);
    return changing_.contains(&held) ? copy(fresh(node.type), held, node.type) : held;
  }

  // An operand may assign to a variable that an earlier one has read, as in `$n + $n++`.
  Operands operands_of(const Node& node) {
    Operands operands;
    for (const Node& one : node.operands) {
      operands.registers.push_back(&one == &node.operands.back() ? &value(one) : &lasting(one));
    }
    return operands;
  }

  // Jumps if the truth of a scalar is `wanted`. `&&` and `||` are Ifs, and become jumps alone.
  void jump_if(bool wanted, const Node& test, Label& label) {
    const auto* binary = test.as<op::Binary>();
    const bool is_equal = binary != nullptr && binary->op == BinaryOp::equal;
    if (const Value* constant = test.constant()) {
      if ((constant->bits() != 0) == wanted) jump(label);
    } else if (test.calls(Builtin::unlikely)) {
      jump_if(wanted, test.operands[0], label);
    } else if (test.as<op::If>() != nullptr) {
      choose(test, [&](const Node& branch) { jump_if(wanted, branch, label); });
    } else if ((is_equal || (binary != nullptr && binary->op == BinaryOp::not_equal)) &&
               test.operands[0].type.is_scalar()) {
      const Operands operands = operands_of(test);
      jump_on(is_equal == wanted, word_in(operands[0]), word_in(operands[1]), label);
    } else {
      jump_on(!wanted, word_in(value(test)), word_in(zero_), label);
    }
  }

  void jump_on(bool equality, const uint64_t& left, const uint64_t& right, Label& label) {
    jump(label, [&left, &right, equality] { return (left == right) == equality; });
  }

  void choose(const Node& node, const std::function<void(const Node&)>& emit_branch) {
    Label otherwise;
    Label done;
    jump_if(false, node.operands[0], otherwise);
    emit_branch(node.operands[1]);
    jump(done);
    place(otherwise);
    emit_branch(node.operands[2]);
    place(done);
  }

  void repeat(const Node& loop, const std::function<void()>& emit_round) {
    const auto start = static_cast<uint32_t>(out_.steps.size());
    jump(end_, [&loop, &all = operations_] { return !all.goes_on(loop); });
    emit_round();
    out_.steps.push_back({nullptr, start});
  }

  // Repeats the steps of `emit_body` with the loop's variable set to each element of `list`.
  void for_each_in(const Value& list, const Node& loop, const std::function<void()>& emit_body) {
    Value& element = variable(loop.as<op::Each>()->variable);
    uint64_t& position = word_in(copy(fresh(Type::uint64()), zero_, Type::uint64()));
    Label done;
    repeat(loop, [&] {
      jump(done, [&list, &position] { return position == list.parts().size(); });
      add_step([&element, &list, &position] { element = list.parts()[position++]; });
      emit_body();
    });
    place(done);
  }

  Value& emit(const op::Constant& constant, const Node&) {
    return out_.registers.emplace_back(constant.value);
  }
  Value& emit(const op::Variable& read, const Node&) { return variable(read.index); }
  Value& emit(const op::HookIndex&, const Node&) { return operations_.hook; }

  // A variable that is assigned once, as most parameters of inlined functions are, is just another
  // name for the register of its value.
  Value& emit(const op::Assign& assign, const Node& node) {
    const Node& source = node.operands[0];
    if (assignments_[assign.index] == 1 && !source.type.is(Kind::nothing)) {
      variables_[assign.index] = &lasting(source);
    } else {
      copy(variable(assign.index), value(source), source.type);
    }
    return zero_;
  }

  Value& emit(const op::Tuple&, const Node& node) {
    Value& tuple = out_.registers.emplace_back(Value::List(node.operands.size()));
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const Node& operand = node.operands[i];
      copy(parts_in(tuple)[i] = zero_value(operand.type), value(operand), operand.type);
    }
    return tuple;
  }

  Value& emit(const op::Element& element, const Node& node) {
    Value& tuple = value(node.operands[0]);
    Value& part = parts_in(tuple).at(element.index);
    if (changing_.contains(&tuple)) changing_.insert(&part);
    return part;
  }

  // A division may have a loss to count.
  Value& emit(const op::Binary& binary, const Node& node) {
    const Type& type = node.operands[0].type;
    if (!type.is_scalar() || binary.op == BinaryOp::divide || binary.op == BinaryOp::remainder) {
      return emit_computed(binary, node);
    }
    const Operands operands = operands_of(node);
    Value& result = fresh(node.type);
    add_step([&word = word_in(result), &left = word_in(operands[0]), &right = word_in(operands[1]),
              op = binary.op,
              sign = type.is_signed] { word = apply_to_scalars(op, sign, left, right); });
    return result;
  }

  // Every scalar is held in 64 bits, so a conversion to that width changes nothing.
  Value& emit(const op::Convert& convert, const Node& node) {
    const Type& to = node.type;
    if (!node.operands[0].type.is_scalar() || !to.is_scalar()) return emit_computed(convert, node);
    Value& source = value(node.operands[0]);
    if (to.size == 8) return source;
    Value& result = fresh(to);
    add_step(
        [&word = word_in(result), &bits = word_in(source), &to] { word = cut_to_width(to, bits); });
    return result;
  }

  // A handler asks for its CPU once. Tools index most of their maps by it.
  Value& emit(const op::Call& call, const Node& node) {
    return call.builtin == Builtin::cpu ? operations_.cpu : emit_computed(call, node);
  }

  Value& emit(const op::Sequence&, const Node& node) {
    Value* last = nullptr;
    for (const Node& statement : node.operands) last = &value(statement);
    // One that ends in a Leave has a type, but never a value.
    return last != nullptr && !node.operands.back().type.is(Kind::nothing) ? *last
                                                                           : fresh(node.type);
  }

  Value& emit(const op::If&, const Node& node) {
    Value& result = fresh(node.type);
    choose(node, [&](const Node& branch) {
      Value& taken = value(branch);
      if (!branch.type.is(Kind::nothing)) copy(result, taken, node.type);
    });
    return result;
  }

  Value& emit(const op::Scope& scope, const Node& node) {
    value(node.operands[0]);
    place(std::exchange(scope_ends_[scope.label], {}));
    return zero_;
  }

  Value& emit(const op::Leave& leave, const Node& node) {
    jump(scope_ends_[leave.label]);
    return fresh(node.type);
  }

  Value& emit(const op::Loop&, const Node& node) {
    repeat(node, [&] { value(node.operands[0]); });
    return zero_;
  }

  Value& emit(const op::Each& each, const Node& node) {
    const Node& source = node.operands[0];
    Value& list = fresh(source.type);
    add_step([&list, &elements = value(source), &source] { take_operand(list, elements, source); });
    if (node.operands.size() > 2) {
      const Node& sort_key = node.operands[2];
      Value& limit = lasting(node.operands[3]);
      Value::List& keys = parts_in(fresh(source.type));
      add_step([&keys] { keys.clear(); });
      for_each_in(list, node,
                  [&] { add_step([&keys, &key = value(sort_key)] { keys.push_back(key); }); });
      add_step([&list, &keys, &limit, &each, &sort_key] {
        sort_by(std::exchange(keys, {}), sort_key.type, each.descending, limit.bits(),
                parts_in(list));
      });
    }
    for_each_in(list, node, [&] { value(node.operands[1]); });
    add_step([&list] { list = Value::List(); });
    return zero_;
  }

  // Plain reads and writes are most of what scripts do with maps, so they find their map only once.
  Value& emit(const op::Map& access, const Node& node) {
    const Map& map = operations_.program.maps[access.map];
    const bool is_plain = !AlikeKeys::may_occur_in(map) && !changed_field(node);
    if (!is_plain || (access.op != MapOp::get && access.op != MapOp::set)) {
      return emit_computed(access, node);
    }
    MapStore& store = operations_.host.map(access.map);
    const Operands operands = operands_of(node);
    if (access.op == MapOp::set) {
      add_step([&store, &key = operands[0], &given = operands[1], &node, &host = operations_.host] {
        if (!store.set(key, given)) host.lose(node.site, Loss::map_full);
      });
      return zero_;
    }
    Value& result = fresh(map.value);
    add_step([&store, &key = operands[0], &result, &zero = fresh(map.value)] {
      const Value* found = store.find(key);
      assign(result, found != nullptr ? *found : zero);
    });
    return result;
  }

  Operations& operations_;
  Routine& out_;
  Value& zero_ = fresh(Type::uint64());  // also what a statement gives
  Label end_;
  std::unordered_map<uint32_t, Label> scope_ends_;
  std::unordered_map<uint32_t, int> assignments_;   // by variable, in this tree
  std::unordered_map<uint32_t, Value*> variables_;  // their registers
  std::unordered_set<const Value*> changing_;  // those assigned more than once, and their parts
};

}  // namespace

Routine::Routine(const Node& body, Operations& operations) {
  Translator(operations, *this).translate(body);
}

}  // namespace corescope
