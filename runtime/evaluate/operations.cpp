#include "runtime/evaluate/operations.h"

#include <algorithm>

#include "frontend/program/tree.h"
#include "frontend/types/layout.h"
#include "frontend/types/operators.h"
#include "frontend/types/packed_text.h"

namespace corescope {
namespace {

bool lies_inside(const Type& type, std::string_view memory, uint64_t offset) {
  uint64_t size = type.is(Kind::pointer) ? 8 : std::max(type.size, 1U);
  return offset <= memory.size() && size <= memory.size() - offset;
}

}  // namespace

Operations::Operations(const Program& program, Host& host, Printer& printer, Kernel& kernel)
    : program(program),
      host(host),
      reports(program, printer),
      printer_(printer),
      user_builtins_(program.settings, printer, kernel,
                     [&host](uint32_t site, Loss cause) { host.lose(site, cause); }) {}

void Operations::start(uint32_t hook_index, const char* inputs, const uint32_t* offsets) {
  inputs_ = inputs;
  offsets_ = offsets;
  std::get<uint64_t>(hook.data) = hook_index;
  std::get<uint64_t>(cpu.data) = host.cpu();
  reports.forget_alike_keys();
}

// Asking the host may cost a system call, so it is done rarely.
bool Operations::goes_on(const Node& loop) {
  if (++rounds_ % 1024 != 0) return true;
  // A loop over a map ends by itself, and a report is worth waiting for.
  const bool is_cut = loop.as<op::Loop>() != nullptr && host.interrupted();
  if (is_cut) host.lose(loop.site, Loss::interrupted);
  return !is_cut && !printer_.sink().closed();
}

Value Operations::compute(const op::Input& input, const Node& node, const Operands&) {
  return decode(node.type, inputs_ + offsets_[input.index]);
}

Value Operations::compute(const op::Unary& unary, const Node& node, const Operands& operands) {
  return apply(unary.op, node.operands[0].type, operands[0]);
}

Value Operations::compute(const op::Binary& binary, const Node& node, const Operands& operands) {
  const Type& type = node.operands[0].type;
  if ((binary.op == BinaryOp::divide || binary.op == BinaryOp::remainder) &&
      operands[1] == zero_value(type)) {
    host.lose(node.site, Loss::division_by_zero);
  }
  return apply(binary.op, type, operands[0], operands[1]);
}

Value Operations::compute(const op::Convert&, const Node& node, const Operands& operands) {
  const Type& from = node.operands[0].type;
  if (from.rendering != Rendering::none && node.type.is(Kind::string)) {
    return printer_.renderer().text(from, operands[0], Escaping::terminal);
  }
  if (from.is(Kind::tuple) && node.type.is(Kind::buffer) &&
      pack(from, operands[0]).size() > node.type.size) {
    host.lose(node.site, Loss::string_cut);
  }
  return convert(from, node.type, operands[0]);
}

Value Operations::compute(const op::Extract&, const Node& node, const Operands& operands) {
  const Type& from = node.operands[0].type;
  std::string_view memory;
  if (from.is(Kind::aggregation)) {
    const Words& words = operands[0].words();
    memory = {reinterpret_cast<const char*>(words.data()), words.size() * 8};
  } else {
    memory = operands[0].bytes();
  }
  const uint64_t offset = operands[1].bits();
  if (lies_inside(node.type, memory, offset)) return read_c_value(node.type, &memory[offset]);
  if (from.is(Kind::string) && offset < memory.size()) {
    return read_c_value(node.type,
                        std::string(memory.substr(offset)).append(node.type.size, '\0').data());
  }
  if (!from.is(Kind::string)) host.lose(node.site, Loss::out_of_bounds);
  return zero_value(node.type);
}

Value Operations::compute(const op::Lookup& lookup, const Node&, const Operands& operands) {
  return (*lookup.table)[std::min<uint64_t>(operands[0].bits(), lookup.table->size() - 1)];
}

Value Operations::compute(const op::Context& context, const Node& node, const Operands&) {
  const std::string_view record = host.context();
  if (lies_inside(node.type, record, context.offset))
    return read_c_value(node.type, &record[context.offset]);
  host.lose(node.site, Loss::out_of_bounds);
  return zero_value(node.type);
}

Value Operations::compute(const op::Map& access, const Node& node, const Operands& operands) {
  const Map& map = program.maps[access.map];
  MapStore& store = host.map(access.map);
  auto count_if_full = [&](bool done) {
    if (!done) host.lose(node.site, Loss::map_full);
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
    case MapOp::get: {
      std::optional<Value> value = reports.get(access.map, store, operands[0]);
      return value ? std::move(*value) : zero_value(map.value);
    }
    case MapOp::has:
      return uint64_t{reports.get(access.map, store, operands[0]).has_value()};
    case MapOp::set:
      count_if_full(reports.set(access.map, store, operands[0], operands[1]));
      break;
    case MapOp::add: {
      std::optional<uint64_t> before = store.add(operands[0], operands[1].bits());
      count_if_full(before.has_value());
      return before.value_or(0);
    }
    case MapOp::update:
      count_if_full(store.update(operands[0], operands[1].bits()));
      break;
    case MapOp::erase:
      return uint64_t{reports.erase(access.map, store, operands[0])};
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
    case MapOp::entries:
      return reports.pairs(access.map, store);
    case MapOp::print:
      reports.print(map, store, {operands[0].bits(), operands[1].bits()});
      break;
  }
  return {};
}

Value Operations::compute(const op::Service& service, const Node& node, const Operands& operands) {
  gather(arguments_, node, operands);
  return host.call_service(service.index, arguments_);
}

}  // namespace corescope
