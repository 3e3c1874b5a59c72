#include "frontend/check/members.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/aggregation_reads.h"
#include "frontend/check/calls.h"
#include "frontend/check/conversions.h"
#include "frontend/check/events.h"
#include "frontend/check/function_table.h"
#include "frontend/check/operators.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// An array of up to this size is copied before a variable index is applied to it, since the copy
// lets the index be checked against the array's length.
constexpr uint32_t copied_array_bytes = 512;

// The value of `type` that lies at `offset` inside `whole`.
Node part_at(Node whole, uint64_t offset, Type type) {
  if (const auto* load = whole.as<op::Load>()) {
    return build::load(std::move(type), std::move(whole.operands[0]),
                       load->offset + static_cast<int64_t>(offset));
  }
  if (const auto* context = whole.as<op::Context>()) {
    return build::context(std::move(type), context->offset + offset);
  }
  if (whole.constant() != nullptr && !whole.type.is(Kind::aggregation) &&
      offset + type.size <= whole.constant()->bytes().size()) {
    return build::constant(type, read_c_value(type, &whole.constant()->bytes()[offset]));
  }
  return build::node(op::Extract{}, std::move(type), std::move(whole), build::integer(offset));
}

// Loads the unit that holds the bits, shifts them to the top of a word, and shifts them down again,
// which also extends their sign.
Node bitfield(Node record, const Field& field) {
  uint32_t unit = field.type.size;
  uint32_t start = field.bit_offset / (8 * unit) * unit;
  if (field.bit_offset + field.bit_size > 8 * (start + unit)) {  // in a packed struct
    unit = 8;
    start = field.bit_offset / 8;
  }
  if (start + unit > record.type.size && unit <= record.type.size) start = record.type.size - unit;
  const uint32_t above = 64 - (field.bit_offset - 8 * start) - field.bit_size;
  Node bits = build::convert(part_at(std::move(record), start, Type::integer(unit, false)),
                             Type::integer(8, field.type.is_signed));
  const Type wide = bits.type;
  bits =
      build::binary(BinaryOp::shift_left, std::move(bits), build::constant(wide, uint64_t{above}));
  bits = build::binary(BinaryOp::shift_right, std::move(bits),
                       build::constant(wide, uint64_t{64 - field.bit_size}));
  return build::convert(std::move(bits), field.type);
}

// C headers name nested fields with macros, as in `#define s6_addr in6_u.u6_addr8`.
ast::ExprPtr field_macro(const CheckEnvironment& environment, const Type& record,
                         const std::string& name) {
  if (!record.is(Kind::record) ||
      std::ranges::count(environment.c_names.fields(record), name, &Field::name) != 0) {
    return nullptr;
  }
  if (ast::ExprPtr path = environment.c_names.macro(name)) return path;
  return environment.definitions.define(name);
}

Node follow_path(Checker& checker, Node object, const ast::Expr& path, Span span, size_t macros);

// `macros` counts the macros that led to this name, since they may be defined by each other.
Node read_member(Checker& checker, Node object, const std::string& name, Span span,
                 size_t macros = 0) {
  if (is_reference(object)) object = dereference(checker, std::move(object));
  if (object.type.is(Kind::aggregation)) {
    return aggregation_field(checker, std::move(object), name, span);
  }
  if (object.type.is(Kind::tuple)) {
    const uint32_t index = tuple_index(object.type, name, span);
    return readable(checker, build::element(std::move(object), index));
  }
  while (object.type.is(Kind::pointer)) object = dereference(checker, std::move(object));
  const ast::ExprPtr path = field_macro(checker.environment, object.type, name);
  if (path && macros < limits::inline_depth) {
    return follow_path(checker, std::move(object), *path, span, macros + 1);
  }
  const Field field = field_named(checker, object.type, name, span);
  return read_field(checker, std::move(object), field);
}

Node follow_path(Checker& checker, Node object, const ast::Expr& path, Span span, size_t macros) {
  if (const auto* name = std::get_if<ast::Name>(&path.node)) {
    return read_member(checker, std::move(object), name->name, span, macros);
  }
  const auto* last = std::get_if<ast::Member>(&path.node);
  if (last == nullptr) throw Error(span, "this macro does not name a field");
  object = follow_path(checker, std::move(object), *last->object, span, macros + 1);
  return read_member(checker, std::move(object), last->field, span, macros);
}

// `args.name` reads only that argument. It also finds a tracepoint's common fields, which `args` as
// a whole leaves out.
Node read_argument(Checker& checker, const ast::Member& member) {
  if (FiredEvent* fired = checker.probe.event()) {
    if (std::optional<Node> value = event_argument(checker, *fired, member)) return *value;
  }
  std::vector<std::string> names;
  std::string listing;
  for (Argument& argument : checker.probe.declared_arguments()) {
    if (argument.name == member.field) {
      if (!argument.is_uniform) checker.probe.tie_to_hook("`args`");
      if (!argument.problem.empty()) {
        throw Error(member.field_span,
                    fmt::format("the argument `{}` of {} {}", member.field,
                                checker.probe.hook("`args`").name, argument.problem));
      }
      return readable(checker, std::move(argument.value));
    }
    names.push_back(argument.name);
    if (!argument.name.starts_with("common_")) listing += " " + argument.name;
  }
  const std::string near = suggest(member.field, names);
  throw Error(member.field_span,
              fmt::format("{} has no argument `{}`", checker.probe.tie_to_hook("`args`").name,
                          member.field),
              !near.empty() ? near : "it has" + (listing.empty() ? " none" : ":" + listing));
}

Node read_element(Checker& checker, Node object, Node index) {
  const Type type = object.type;
  if (type.is(Kind::aggregation))
    return time_in_state(checker, std::move(object), std::move(index));
  if (!index.type.is_scalar()) throw Error(fmt::format("an index cannot be {}", index.type.name()));
  index = as_integer(std::move(index));
  const Value* position = index.constant();
  if (type.is_stack()) {
    Node frame = read_element(checker, build::element(std::move(object), 0), std::move(index));
    return call_library(checker, "__frame_address", nodes(std::move(frame)));
  }
  if (const char* read = checker.environment.builtins.container(type).element) {
    return call_library(checker, read, nodes(std::move(object), std::move(index)));
  }
  if (type.is(Kind::tuple)) {
    if (position == nullptr) throw Error("the index of a tuple must be a constant");
    return read_member(checker, std::move(object), std::to_string(position->bits()),
                       checker.reporter.span);
  }
  if (type.is(Kind::pointer)) {
    return dereference(checker,
                       arithmetic(checker, BinaryOp::add, std::move(object), std::move(index)));
  }
  if (!type.is(Kind::array) && !type.is(Kind::string) && !type.is(Kind::buffer)) {
    throw Error(fmt::format("{} cannot be indexed", type.name()));
  }
  const Type part = type.is(Kind::array) ? type.element() : Type::integer(1, false);
  const bool in_memory = object.as<op::Load>() != nullptr;
  // A C struct may end in an array of no or one element, which means that any number follow.
  const bool is_open = in_memory && type.is(Kind::array) && type.count() <= 1;
  if (position != nullptr && type.is(Kind::array) && !is_open && position->bits() >= type.count()) {
    throw Error(fmt::format("index {} is outside {}", position->signed_bits(), type.name()));
  }
  if (position != nullptr && (type.is(Kind::array) || position->bits() < type.size)) {
    return part_at(std::move(object), position->bits() * part.size, part);
  }
  if (in_memory && (is_open || type.size > copied_array_bytes)) {
    Node first = build::convert(*build::address_of(std::move(object)), Type::pointer(part));
    return read_element(checker, std::move(first), std::move(index));
  }
  Node offset =
      arithmetic(checker, BinaryOp::multiply, std::move(index), build::integer(part.size));
  return build::node(op::Extract{}, part, std::move(object), std::move(offset));
}

}  // namespace

uint32_t tuple_index(const Type& tuple, const std::string& name, Span span) {
  const std::vector<std::string>& names = tuple.details->names;
  for (uint32_t index = 0; index < tuple.elements().size() && !tuple.is_deferred(); ++index) {
    if (name == std::to_string(index) || (!names.empty() && name == names[index])) return index;
  }
  throw Error(span, fmt::format("{} has no field `{}`", tuple.name(), name), suggest(name, names));
}

Node readable(Checker& checker, Node value) {
  if (value.type.is(Kind::aggregation)) return aggregation_number(checker, std::move(value));
  if (value.type.is(Kind::array) && value.type.element().is_char && value.type.size > 0) {
    return as_string(checker, std::move(value));
  }
  if (value.type.is(Kind::floating) && value.type.size != 8) {
    throw Error("of C's floating types only a double can be read", "read its bits as an integer");
  }
  return value;
}

Node as_memory(Node value) {
  const bool was_array = value.as<op::Convert>() != nullptr && value.type.is(Kind::string) &&
                         value.operands[0].type.is(Kind::array);
  return was_array ? std::move(value.operands[0]) : std::move(value);
}

Type pointee(Checker& checker, const Type& pointer) {
  if (is_mixed_pointer(pointer)) {
    throw Error("this holds pointers to different types, so it is only an address",
                "cast it to the pointer that is meant here");
  }
  const Type& type = pointer.element();
  if (!type.is(Kind::record) || type.btf_id != 0) return type;
  return checker.names.find_type(type.details->name, {}).value_or(type);
}

Node dereference(Checker& checker, Node pointer) {
  if (is_reference(pointer)) return std::move(pointer.operands[0]);
  if (pointer.type.is(Kind::array)) {
    return read_element(checker, std::move(pointer), build::integer(0));
  }
  if (pointer.type.is(Kind::integer)) {
    return build::load(Type::uint64(), as_integer(std::move(pointer)));
  }
  if (!pointer.type.is(Kind::pointer)) {
    throw Error(fmt::format("{} is not a pointer", pointer.type.name()));
  }
  Type type = pointee(checker, pointer.type);
  if (type.is(Kind::nothing)) type = Type::uint64();
  if (type.is(Kind::record) && type.btf_id == 0) {
    throw Error(fmt::format("the fields of {} are not known", type.name()),
                "define it, or #include its header");
  }
  if (pointer.as<op::ContextAddress>() != nullptr) return build::context(std::move(type), 0);
  return build::load(std::move(type), std::move(pointer));
}

Field field_named(Checker& checker, const Type& record, const std::string& name, Span span) {
  if (!record.is(Kind::record)) {
    throw Error(span, fmt::format("{} has no fields", record.name()),
                record.is(Kind::integer) ? "cast it first, as in ((struct path *)arg0)" : "");
  }
  const std::vector<Field>& fields = checker.environment.c_names.fields(record);
  if (const auto found = std::ranges::find(fields, name, &Field::name); found != fields.end()) {
    return *found;
  }
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& candidate : fields) names.push_back(candidate.name);
  throw Error(span, fmt::format("{} has no field `{}`", record.name(), name), suggest(name, names));
}

Node read_field(Checker& checker, Node record, const Field& field) {
  if (field.bit_size != 0) return bitfield(std::move(record), field);
  // Text may fill an array of characters, but the kernel always ends a task's name with a NUL.
  const bool is_task_name = field.name == "comm" && record.type.name() == "struct task_struct";
  Node value = readable(checker, part_at(std::move(record), field.bit_offset / 8, field.type));
  if (is_task_name) value.type.size = field.type.size;
  return value;
}

Node check_member(Checker& checker, const ast::Member& member) {
  const auto* name = std::get_if<ast::Name>(&checker.spelled(*member.object).node);
  if (name != nullptr && name->name == "args") return read_argument(checker, member);
  const Inference::Mark since = checker.inference.mark();
  Node object = checker.check(*member.object);
  // The integer stands in for a type that a later round will know, and so does its field.
  if (object.type.is(Kind::integer) && checker.inference.rests_on_unknown(since)) return object;
  return read_member(checker, std::move(object), member.field, member.field_span);
}

Node check_index(Checker& checker, const ast::Index& index, const ast::Expr& site) {
  if (const std::optional<MapPlace> place = checker.maps.place_of(site)) {
    return checker.maps.read(*place);
  }
  if (index.keys.size() != 1) throw Error("only a map takes several keys");
  Node object = as_memory(checker.check(*index.object));
  return readable(checker, read_element(checker, std::move(object), checker.value(*index.keys[0])));
}

}  // namespace corescope
