// The part of the Emitter that handles operators, conversions, tuples, map operations and outputs.
// The results must equal those of frontend/types/operators.h, which is what user space computes.
//
// To avoid copies, reading a string from a variable or a map gives its address there ("borrows"
// it). evaluate_operands makes a copy only when a later operand could change what was borrowed.
#include <algorithm>

#include "codegen/emitter.h"
#include "codegen/maps/access.h"
#include "codegen/packing.h"
#include "frontend/program/tree.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// Whether the node's result may be borrowed from a node of kind Op: a variable, or a map's value.
template <typename Op>
bool borrows_from(const Node& node) {
  if (node.as<op::Element>() || node.as<op::Convert>() || node.as<op::Sequence>()) {
    return !node.operands.empty() && borrows_from<Op>(node.operands.back());
  }
  return node.as<Op>() != nullptr;
}

bool assigns(const Node& node) {
  return any_node(node, [](const Node& part) { return part.as<op::Assign>() != nullptr; });
}

bool is_same_layout(const Type& from, const Type& to) {
  if (from.kind != to.kind) return false;
  if (from.is(Kind::tuple))
    return std::ranges::equal(from.elements(), to.elements(), is_same_layout);
  if (is_word(from))
    return from.size == to.size && (from.size == 8 || from.is_signed == to.is_signed);
  return from.size <= to.size && layout_size(from) == layout_size(to);
}

// BPF has no signed division before version 4 of its instruction set. So this divides the
// magnitudes, and then restores the sign: -7 / 2 is -(7 / 2).
Reg signed_divide(Reg left, Reg right, bool remainder) {
  auto with_sign = [](Reg value, Reg sign) { return (value ^ sign) - sign; };
  Reg left_sign = signed_shift(left, 63);
  Reg right_sign = signed_shift(right, 63);
  Reg dividend = with_sign(left, left_sign);
  Reg divisor = with_sign(right, right_sign);
  if (remainder) return with_sign(dividend % divisor, left_sign);
  return with_sign(dividend / divisor, left_sign ^ right_sign);
}

// How many bytes of a string a comparison must look at. For the constant "sh" one word is enough,
// however large its type.
uint32_t telling_size(const Node& text) {
  const Value* constant = text.constant();
  return constant ? whole_words(constant->bytes().size() + 1) : layout_size(text.type);
}

}  // namespace

Emitter::Emitter(Frame& frame, Outputs& outputs, const ProgramFacts& facts)
    : frame_(frame),
      unit_(frame.unit),
      ir_(frame.ir),
      outputs_(outputs),
      facts_(facts),
      wants_short_code_(facts.is_large) {
  frame.is_frequent = facts.is_frequent;
}

Reg Emitter::evaluate(const Node& node, const Into& into) {
  std::optional<Frame::Mark> mark;
  if (is_word(node.type) || node.type.is(Kind::nothing)) mark.emplace(frame_);
  Span outer = ir_.place();
  ir_.at(node.span);
  Reg result = std::visit([&](const auto& operation) { return emit(operation, node, into); },
                          node.operation);
  ir_.at(outer);
  return result.ir ? result : ir_.number(result.number);
}

void Emitter::store(const Node& node, Reg address) {
  Frame::Mark mark(frame_);
  store_value(unit_, node.type, address, evaluate(node, is_word(node.type) ? Into() : address));
}

void Emitter::store_all(const std::vector<Node>& nodes, Reg address) {
  uint32_t offset = 0;
  for (const Node& node : nodes) {
    store(node, address + offset);
    offset += layout_size(node.type);
  }
}

std::vector<Reg> Emitter::evaluate_operands(const Node& node) {
  std::vector<Reg> values;
  std::vector<size_t> parked;
  for (auto operand = node.operands.begin(); operand != node.operands.end(); ++operand) {
    std::span later(operand + 1, node.operands.end());
    bool is_moved = false;
    if (!is_word(operand->type)) {
      // The address of a table's row is in a register, which an inner loop would not keep.
      is_moved = borrows_from<op::Map>(*operand) ||
                 (unit_.frugal && borrows_from<op::Lookup>(*operand)) ||
                 (borrows_from<op::Variable>(*operand) && std::ranges::any_of(later, assigns));
    } else if (unit_.frugal && !operand->constant()) {
      // LLVM would spill it to the stack.
      is_moved = std::ranges::any_of(later, [](const Node& n) { return !n.operands.empty(); });
      if (is_moved) parked.push_back(values.size());
    }
    if (is_moved) {
      values.emplace_back(frame_.reserve_scratch(0));
      if (is_word(operand->type)) {
        store(*operand, frame_.scratch(frame_.reserve_scratch(8)));
      } else {
        values.back() = frame_.temporary(layout_size(operand->type));
        store(*operand, values.back());
      }
    } else {
      values.push_back(evaluate(*operand));
    }
  }
  for (size_t i : parked) values[i] = ir_.load_afresh(frame_.scratch(values[i].number));
  return values;
}

Reg Emitter::destination(const Node& node, const Into& into) {
  return into ? *into : frame_.temporary(layout_size(node.type));
}

Reg Emitter::blur(Reg value) { return facts_.is_branchy ? ir_.forget(value) : value; }

Reg Emitter::emit(const op::Constant& constant, const Node& node, const Into& into) {
  constexpr uint32_t immediate_bytes = 32;
  std::string bytes = encoded(node.type, constant.value);
  auto word = [&](size_t offset) { return decode(Type::uint64(), &bytes[offset]).bits(); };
  if (is_word(node.type)) return word(0);
  if (bytes.empty()) return 0;
  if (bytes.size() > immediate_bytes || !into) return unit_.constant(bytes);
  for (size_t offset = 0; offset < bytes.size(); offset += 8) {
    ir_.store(*into + offset, word(offset));
  }
  return *into;
}

Reg Emitter::emit(const op::Input& input, const Node& node, const Into& /*into*/) {
  uint32_t offset = layout_offset(*facts_.inputs, input.index);
  return load_value(ir_, node.type, unit_.shared(unit_.program.mailbox_offset + offset));
}

Reg Emitter::emit(const op::Unary& unary, const Node& node, const Into& /*into*/) {
  const Node& operand = node.operands[0];
  Reg value = convert_to_word(ir_, operand.type, Type::uint64(), evaluate(operand));
  if (unary.op == UnaryOp::negate) return 0 - value;
  if (unary.op == UnaryOp::complement) return value ^ ~uint64_t{0};
  return widen(value == 0);
}

Reg Emitter::comparison(const Node& node, BinaryOp op) {
  Frame::Mark mark(frame_);
  const Type& type = node.operands[0].type;
  std::vector<Reg> operands = evaluate_operands(node);
  std::pair<Reg, Reg> words{operands[0], operands[1]};
  bool is_ordered = op != BinaryOp::equal && op != BinaryOp::not_equal;
  if (is_word(type)) {
    words.first = convert_to_word(ir_, type, Type::uint64(), words.first);
    const Value* constant = node.operands[1].constant();
    if (facts_.is_branchy && constant && constant->bits() != 0)
      words.first = ir_.unlinked(words.first);
  } else {
    // Comparing the size of the smaller string is enough, since its final NUL decides the result.
    uint32_t size = type.is(Kind::string)
                        ? std::min(telling_size(node.operands[0]), telling_size(node.operands[1]))
                        : layout_size(type);
    words =
        compare_bytes(frame_, operands[0], operands[1], size, type.is(Kind::string), is_ordered);
  }
  auto [left, right] = words;
  if (!is_ordered) return op == BinaryOp::equal ? left == right : left != right;
  if (op == BinaryOp::greater || op == BinaryOp::less_equal) std::swap(left, right);
  Reg is_less = is_word(type) && type.is_signed ? signed_less(left, right) : left < right;
  return op == BinaryOp::less || op == BinaryOp::greater ? is_less : !is_less;
}

Reg Emitter::divide(const Node& node, Reg left, Reg right, bool remainder) {
  Reg result = ir_.local();
  Block done = ir_.block();
  ir_.rarely(right == 0, [&] {
    unit_.lose(node.site, Loss::division_by_zero);
    ir_.store(result, 0);
    ir_.jump(done);
  });
  if (node.operands[0].type.is_signed) {
    ir_.store(result, signed_divide(left, right, remainder));
  } else {
    ir_.store(result, remainder ? left % right : left / right);
  }
  ir_.resume(done);
  return ir_.load(result);
}

Reg Emitter::emit(const op::Binary& binary, const Node& node, const Into& /*into*/) {
  if (is_comparison(binary.op)) return widen(comparison(node, binary.op));
  std::vector<Reg> operands = evaluate_operands(node);
  const Type& type = node.operands[0].type;
  Reg left = convert_to_word(ir_, type, Type::uint64(), operands[0]);
  Reg right = operands[1];
  switch (binary.op) {
    case BinaryOp::add:
      return left + right;
    case BinaryOp::subtract:
      return left - right;
    case BinaryOp::multiply:
      return left * right;
    case BinaryOp::divide:
    case BinaryOp::remainder:
      return divide(node, left, right, binary.op == BinaryOp::remainder);
    case BinaryOp::bit_and:
      return left & right;
    case BinaryOp::bit_or:
      return left | right;
    case BinaryOp::bit_xor:
      return left ^ right;
    case BinaryOp::shift_left:
      return ir_.select(right < 64, left << (right & 63), 0);
    case BinaryOp::shift_right:
      if (type.is_signed) return signed_shift(left, ir_.clamp(right, 63));
      return ir_.select(right < 64, left >> (right & 63), 0);
    default:
      throw Error(node.span, "a probe in the kernel cannot use this operator");
  }
}

Reg Emitter::emit(const op::Convert& /*convert*/, const Node& node, const Into& into) {
  const Node& operand = node.operands[0];
  const Type& from = operand.type;
  if (is_same_layout(from, node.type)) return evaluate(operand, into);
  if (is_word(node.type)) {
    Reg word = convert_to_word(ir_, from, node.type, evaluate(operand));
    return from.is(Kind::boolean) ? blur(word) : word;
  }
  Reg to = destination(node, into);
  Frame::Mark mark(frame_);
  if (from.kind == node.type.kind && !from.is(Kind::tuple) && from.size <= node.type.size) {
    store(operand, to);
    unit_.zero(to + layout_size(from), layout_size(node.type) - layout_size(from));
  } else if (from.is(Kind::tuple) && node.type.is(Kind::buffer)) {
    pack_into(frame_, from, evaluate(operand), node.type, to, node.site);
  } else {
    convert_into(frame_, from, node.type, evaluate(operand), to);
  }
  return to;
}

Reg Emitter::emit(const op::Tuple& /*tuple*/, const Node& node, const Into& into) {
  if (node.operands.empty()) return 0;
  Reg to = destination(node, into);
  store_all(node.operands, to);
  return to;
}

Reg Emitter::emit(const op::Element& element, const Node& node, const Into& /*into*/) {
  const Node& tuple = node.operands[0];
  return load_value(ir_, node.type, evaluate(tuple) + layout_offset(tuple.type, element.index));
}

Reg Emitter::emit(const op::Lookup& lookup, const Node& node, const Into& /*into*/) {
  std::string table;
  for (const std::string& text : *lookup.table) table += encoded(node.type, text);
  Reg index = ir_.clamp(evaluate(node.operands[0]), lookup.table->size() - 1);
  return unit_.constant(table) + index * layout_size(node.type);
}

Reg Emitter::emit(const op::Map& map, const Node& node, const Into& into) {
  MapAccess access(frame_, map.map, node.site);
  if (map.op == MapOp::size) return access.size();
  if (node.operands.empty() && (map.op == MapOp::clear || map.op == MapOp::zero)) {
    access.perform_on_all(map.op == MapOp::clear ? MapOp::erase : MapOp::zero);
    return 0;
  }
  if (node.operands.empty() || map.op == MapOp::print) {
    throw Error(node.span, "a probe in the kernel cannot do this to a map",
                "do it in `interval` or `end`");
  }
  Reg to = access.copies_result(map.op) ? destination(node, into) : ir_.number(0);
  Frame::Mark mark(frame_);
  std::vector<Reg> operands = evaluate_operands(node);
  if (const std::optional<uint32_t> offset = changed_field(node)) {
    return access.change_field(map.op, operands[0], *offset, node.operands[1].type, operands[1]);
  }
  operands.resize(2, to);
  if (const Type& cells = unit_.program.maps[map.map].value;
      map.op == MapOp::update && keeps_states(cells) && !cells.aggregation().is_given_time) {
    // The update may be a function of its own, which would read the clock again.
    operands[1] =
        frame_.instant(wants_short_code_) << 8 | ir_.select(operands[1] <= 0xff, operands[1], 0);
  }
  // A word of an array takes hardly more instructions than a call would.
  const Map& used = unit_.program.maps[map.map];
  const bool is_brief = used.stored_in<storage::SharedArray>() && is_word(used.value) &&
                        frame_.is_frequent && frame_.depth() == 0;
  return access.perform(map.op, operands[0], operands[1], wants_short_code_ && !is_brief);
}

Reg Emitter::emit(const op::Output& /*output*/, const Node& node, const Into& /*into*/) {
  outputs_.send(node, [&](Reg values) { store_all(node.operands, values); });
  return 0;
}

Reg Emitter::emit(const op::Service& /*service*/, const Node& node, const Into& /*into*/) {
  throw Error(node.span, "only user space can call a service");
}

}  // namespace corescope
