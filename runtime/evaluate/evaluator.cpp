// Walks the typed tree. Operands gather on one stack, so an operation allocates nothing itself.
#include "runtime/evaluate/evaluator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "frontend/program/tree.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "frontend/types/operators.h"
#include "frontend/types/packed_text.h"
#include "runtime/evaluate/interpreter.h"
#include "runtime/output/entries.h"

namespace corescope {
namespace {

Value::List take_all(std::span<Value> operands) {
  return {std::make_move_iterator(operands.begin()), std::make_move_iterator(operands.end())};
}

// Nothing unless the whole value lies inside `memory`.
std::optional<Value> read_inside(const Type& type, std::string_view memory, uint64_t offset) {
  uint64_t size = type.is(Kind::pointer) ? 8 : std::max(type.size, 1U);
  if (offset > memory.size() || size > memory.size() - offset) return std::nullopt;
  return read_c_value(type, memory.data() + offset);
}

}  // namespace

Interpreter::Interpreter(const Program& program, Host& host, Printer& printer, Kernel& kernel)
    : program_(program),
      host_(host),
      printer_(printer),
      user_builtins_(program.settings, printer, kernel,
                     [&host](uint32_t site, Loss cause) { host.lose(site, cause); }),
      variables_(program.variables.size()) {
  for (const Handoff& output : program.outputs) {
    std::vector<uint32_t>& offsets = input_offsets_.emplace_back(1, 0);
    for (const Type& input : output.inputs.elements()) {
      offsets.push_back(offsets.back() + layout_size(input));
    }
  }
}

void Interpreter::start(const Node& body) {
  leaving_.reset();
  stack_.clear();
  if (!alike_.empty()) alike_.clear();
  evaluate(body);
}

void Interpreter::run_handler(const Handler& handler, uint32_t hook) {
  hook_ = hook;
  start(handler.body);
}

void Interpreter::run_output(uint32_t index, const char* inputs) {
  offsets_ = input_offsets_[index].data();
  inputs_ = inputs;
  start(program_.outputs[index].body);
}

void Interpreter::print_maps() {
  bool first = true;
  for (uint32_t i = 0; i < program_.maps.size(); ++i) {
    if (!program_.maps[i].printed_at_exit) continue;
    std::vector<MapEntry> entries = host_.map(i).entries();
    if (entries.empty()) continue;
    if (std::exchange(first, false)) printer_.before_final_maps();
    printer_.map(program_.maps[i], std::move(entries), {});
  }
}

template <typename Op>
Value Interpreter::compute(const Op&, const Node& node, Operands) {
  throw Error(node.span, "internal error: only the kernel can run this");
}

template <typename Op>
Value Interpreter::run(const Op& operation, const Node& node) {
  size_t base = stack_.size();
  for (const Node& operand : node.operands) {
    stack_.push_back(evaluate(operand));
    if (leaving_) break;
  }
  Value result = leaving_ ? Value() : compute(operation, node, Operands(stack_).subspan(base));
  stack_.resize(base);
  return result;
}

Value Interpreter::evaluate(const Node& node) {
  return std::visit([&](const auto& operation) { return run(operation, node); }, node.operation);
}

// A variable or a part of one, which can be read without a copy of the whole.
const Value* Interpreter::stored(const Node& node) const {
  if (const auto* variable = node.as<op::Variable>()) return &variables_[variable->index];
  const auto* element = node.as<op::Element>();
  const Value* tuple = element != nullptr ? stored(node.operands[0]) : nullptr;
  return tuple != nullptr ? &tuple->parts()[element->index] : nullptr;
}

Value Interpreter::run(const op::Input& input, const Node& node) {
  return decode(node.type, inputs_ + offsets_[input.index]);
}

Value Interpreter::run(const op::Element& element, const Node& node) {
  if (const Value* value = stored(node)) return *value;
  Value tuple = evaluate(node.operands[0]);
  return leaving_ ? Value() : std::move(std::get<Value::List>(tuple.data)[element.index]);
}

Value Interpreter::run(const op::Sequence&, const Node& node) {
  if (node.operands.empty()) return {};
  for (const Node& statement : std::span(node.operands).first(node.operands.size() - 1)) {
    evaluate(statement);
    if (leaving_) return {};
  }
  return evaluate(node.operands.back());
}

Value Interpreter::run(const op::If&, const Node& node) {
  Value condition = evaluate(node.operands[0]);
  return leaving_ ? Value() : evaluate(node.operands[condition.bits() != 0 ? 1 : 2]);
}

Value Interpreter::run(const op::Scope& scope, const Node& node) {
  evaluate(node.operands[0]);
  if (leaving_ == scope.label) leaving_.reset();
  return {};
}

Value Interpreter::run(const op::Leave& leave, const Node&) {
  leaving_ = leave.label;
  return {};
}

// Before each round of a loop. Asking the host may cost a system call, so it is done rarely.
bool Interpreter::goes_on(const Node& loop) {
  if (++rounds_ % 1024 != 0) return !leaving_;
  // A loop over a map ends by itself, and a report is worth waiting for.
  const bool is_cut = loop.as<op::Loop>() != nullptr && host_.interrupted();
  if (is_cut) host_.lose(loop.site, Loss::interrupted);
  if (is_cut || printer_.sink().closed()) leaving_ = whole_handler;
  return !leaving_;
}

Value Interpreter::run(const op::Loop&, const Node& node) {
  while (goes_on(node)) evaluate(node.operands[0]);
  return {};
}

// False if a Leave cut it short. Equal elements keep their order.
bool Interpreter::sort(const op::Each& each, const Node& node, Value::List& elements) {
  const Node& sort_key = node.operands[2];
  Value limit = evaluate(node.operands[3]);
  Value::List keys;
  keys.reserve(elements.size());
  for (Value& element : elements) {
    if (leaving_) break;
    variables_[each.variable] = element;
    keys.push_back(evaluate(sort_key));
  }
  if (leaving_) return false;

  std::vector<size_t> order(elements.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t left, size_t right) {
    int result = compare(sort_key.type, keys[left], keys[right]);
    return result == 0 ? left < right : (result > 0) == each.descending;
  });
  order.resize(std::min<uint64_t>(order.size(), limit.bits()));
  Value::List sorted;
  sorted.reserve(order.size());
  for (size_t index : order) sorted.push_back(std::move(elements[index]));
  elements = std::move(sorted);
  return true;
}

Value Interpreter::run(const op::Each& each, const Node& node) {
  Value list = evaluate(node.operands[0]);
  if (leaving_) return {};
  auto& elements = std::get<Value::List>(list.data);
  if (node.operands.size() > 2 && !sort(each, node, elements)) return {};
  for (Value& element : elements) {
    if (!goes_on(node)) break;
    variables_[each.variable] = std::move(element);
    evaluate(node.operands[1]);
  }
  return {};
}

Value Interpreter::compute(const op::Assign& assign, const Node&, Operands operands) {
  variables_[assign.index] = std::move(operands[0]);
  return {};
}

Value Interpreter::compute(const op::Unary& unary, const Node& node, Operands operands) {
  return apply(unary.op, node.operands[0].type, operands[0]);
}

Value Interpreter::compute(const op::Binary& binary, const Node& node, Operands operands) {
  const Type& type = node.operands[0].type;
  if ((binary.op == BinaryOp::divide || binary.op == BinaryOp::remainder) &&
      operands[1] == zero_value(type)) {
    host_.lose(node.site, Loss::division_by_zero);
  }
  return apply(binary.op, type, operands[0], operands[1]);
}

Value Interpreter::compute(const op::Convert&, const Node& node, Operands operands) {
  const Type& from = node.operands[0].type;
  if (from.rendering != Rendering::none && node.type.is(Kind::string)) {
    return printer_.renderer().text(from, operands[0], Escaping::terminal);
  }
  if (from.is(Kind::tuple) && node.type.is(Kind::buffer) &&
      pack(from, operands[0]).size() > node.type.size) {
    host_.lose(node.site, Loss::string_cut);
  }
  return convert(from, node.type, operands[0]);
}

Value Interpreter::compute(const op::Tuple&, const Node&, Operands operands) {
  return take_all(operands);
}

Value Interpreter::compute(const op::Extract&, const Node& node, Operands operands) {
  const Type& from = node.operands[0].type;
  std::string_view memory;
  if (from.is(Kind::aggregation)) {
    const Words& words = operands[0].words();
    memory = {reinterpret_cast<const char*>(words.data()), words.size() * 8};
  } else {
    auto& bytes = std::get<std::string>(operands[0].data);
    if (from.is(Kind::string)) bytes.append(node.type.size, '\0');
    memory = bytes;
  }
  if (auto value = read_inside(node.type, memory, operands[1].bits())) return std::move(*value);
  if (!from.is(Kind::string)) host_.lose(node.site, Loss::out_of_bounds);
  return zero_value(node.type);
}

Value Interpreter::compute(const op::Lookup& lookup, const Node&, Operands operands) {
  return (*lookup.table)[std::min<uint64_t>(operands[0].bits(), lookup.table->size() - 1)];
}

Value Interpreter::compute(const op::Context& context, const Node& node, Operands) {
  if (auto value = read_inside(node.type, host_.context(), context.offset))
    return std::move(*value);
  host_.lose(node.site, Loss::out_of_bounds);
  return zero_value(node.type);
}

std::vector<MapEntry> Interpreter::entries_to_loop_over(uint32_t map) {
  std::vector<MapEntry> entries = host_.map(map).entries();
  if (AlikeKeys::may_occur_in(program_.maps[map])) {
    alike_.erase(map);
    alike_.try_emplace(map, program_.maps[map], printer_.renderer(), entries);
  }
  return entries;
}

// Once a loop has been given one key for several, that key stands for them all, in any map.
AlikeKeys* Interpreter::alike_keys(uint32_t map) {
  const Map& described = program_.maps[map];
  // Packed text is always found by how it reads, since a script cannot spell how it was put
  // together.
  const bool is_wanted = !alike_.empty() || holds_packed_text(described.key);
  if (!is_wanted || !AlikeKeys::may_occur_in(described)) return nullptr;
  if (!alike_.contains(map)) entries_to_loop_over(map);
  return &alike_.at(map);
}

Value Interpreter::compute(const op::Map& access, const Node& node, Operands operands) {
  const Map& map = program_.maps[access.map];
  MapStore& store = host_.map(access.map);
  auto count_if_full = [&](bool done) {
    if (!done) host_.lose(node.site, Loss::map_full);
  };
  if (const std::optional<uint32_t> offset = changed_field(node)) {
    const Type& type = node.operands[1].type;
    std::string bytes(layout_size(map.value), '\0');
    encode(map.value, store.get(operands[0]).value_or(zero_value(map.value)), bytes.data());
    Value before = decode(type, &bytes[*offset]);
    encode(type, access.op == MapOp::add ? before.bits() + operands[1].bits() : operands[1],
           &bytes[*offset]);
    count_if_full(store.set(operands[0], decode(map.value, bytes.data())));
    return before;
  }
  switch (access.op) {
    case MapOp::get:
    case MapOp::has: {
      AlikeKeys* alike = alike_keys(access.map);
      std::optional<Value> value = alike ? alike->get(store, operands[0]) : store.get(operands[0]);
      if (access.op == MapOp::has) return uint64_t{value.has_value()};
      return value ? std::move(*value) : zero_value(map.value);
    }
    case MapOp::set:
      if (AlikeKeys* alike = alike_keys(access.map)) alike->erase(store, operands[0]);
      count_if_full(store.set(operands[0], std::move(operands[1])));
      break;
    case MapOp::add: {
      std::optional<uint64_t> before = store.add(operands[0], operands[1].bits());
      count_if_full(before.has_value());
      return before.value_or(0);
    }
    case MapOp::update:
      count_if_full(store.update(operands[0], operands[1].bits()));
      break;
    case MapOp::erase: {
      AlikeKeys* alike = alike_keys(access.map);
      return uint64_t{alike ? alike->erase(store, operands[0]) : store.erase(operands[0])};
    }
    case MapOp::find:
      throw Error(node.span, "internal error: only a service can run this");
    case MapOp::size:
      return uint64_t{store.size()};
    case MapOp::clear:
      printer_.emptying(map);
      store.clear();
      break;
    case MapOp::zero:
      printer_.emptying(map);
      store.zero();
      break;
    case MapOp::entries: {
      std::vector<MapEntry> entries = entries_to_loop_over(access.map);
      Value::List pairs;
      pairs.reserve(entries.size());
      for (MapEntry* entry : in_key_order(map, entries)) {
        Value pair[] = {std::move(entry->key), std::move(entry->value)};
        pairs.emplace_back(take_all(pair));
      }
      return pairs;
    }
    case MapOp::print: {
      std::vector<MapEntry> entries = store.entries();
      // A rate is printed in its idle intervals too.
      if (entries.empty() && map.is_keyless() && counts_events(map.value)) {
        entries.push_back({zero_value(map.key), zero_value(map.value)});
      }
      printer_.map(map, std::move(entries), {operands[0].bits(), operands[1].bits()});
      break;
    }
  }
  return {};
}

Value Interpreter::compute(const op::Output& output, const Node&, Operands operands) {
  const Handoff& handoff = program_.outputs[output.index];
  std::string inputs(input_bytes(output.index), '\0');
  encode(handoff.inputs, take_all(operands), inputs.data());
  offsets_ = input_offsets_[output.index].data();
  inputs_ = inputs.data();
  evaluate(handoff.body);
  inputs_ = nullptr;
  return {};
}

Value Interpreter::compute(const op::Service& service, const Node&, Operands operands) {
  return host_.call_service(service.index, take_all(operands));
}

Evaluator::Evaluator(const Program& program, Host& host, Printer& printer, Kernel& kernel)
    : interpreter_(std::make_unique<Interpreter>(program, host, printer, kernel)) {}
Evaluator::~Evaluator() = default;

void Evaluator::run(const Handler& handler, uint32_t hook) {
  interpreter_->run_handler(handler, hook);
}
void Evaluator::run_output(uint32_t index, const char* inputs) {
  interpreter_->run_output(index, inputs);
}
uint32_t Evaluator::input_bytes(uint32_t index) const { return interpreter_->input_bytes(index); }
void Evaluator::print_maps() { interpreter_->print_maps(); }

}  // namespace corescope
