// Fields, elements and pointers. A part of something that is still in memory is read from there by
// itself, so `$task.se.vruntime` loads eight bytes and not two structs.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "frontend/check/checker.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// Up to this size an array is copied before a variable index is applied, which checks the index.
constexpr uint32_t copied_array_bytes = 512;

Node part_at(Node whole, uint64_t offset, Type type) {
  if (const auto* load = whole.as<op::Load>()) {
    return build::load(std::move(type), std::move(whole.operands[0]),
                       load->offset + static_cast<int64_t>(offset));
  }
  if (const auto* context = whole.as<op::Context>()) {
    return build::context(std::move(type), context->offset + offset);
  }
  if (whole.constant() != nullptr && !whole.type.is(Kind::summary) &&
      offset + type.size <= whole.constant()->bytes().size()) {
    return build::constant(type, read_c_value(type, &whole.constant()->bytes()[offset]));
  }
  return build::node(op::Extract{}, std::move(type), std::move(whole), build::integer(offset));
}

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

uint32_t tuple_index(const Type& tuple, const std::string& name, Span span) {
  const std::vector<std::string>& names = tuple.details->names;
  auto index = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) {
    index = SIZE_MAX;
    std::from_chars(name.data(), name.data() + name.size(), index);
  }
  if (index >= tuple.elements().size() || tuple.rendering != Rendering::none) {
    throw Error(span, fmt::format("{} has no field `{}`", tuple.name(), name),
                suggest(name, names));
  }
  return index;
}

}  // namespace

Node Checker::readable(Node value) {
  if (value.type.is(Kind::summary)) return summary_number(std::move(value));
  if (value.type.is(Kind::array) && value.type.element().is_char && value.type.size > 0) {
    return as_text(std::move(value));
  }
  if (value.type.is(Kind::floating) && value.type.size != 8) {
    throw Error("of C's floating types only a double can be read", "read its bits as an integer");
  }
  return value;
}

Node Checker::as_memory(Node value) {
  const bool was_array = value.as<op::Convert>() != nullptr && value.type.is(Kind::string) &&
                         value.operands[0].type.is(Kind::array);
  return was_array ? std::move(value.operands[0]) : std::move(value);
}

std::optional<Node> Checker::address_of(Node place) {
  const auto* load = place.as<op::Load>();
  if (load == nullptr) return std::nullopt;
  Node address =
      arithmetic(BinaryOp::add, build::convert(std::move(place.operands[0]), Type::uint64()),
                 build::integer(load->offset));
  return build::convert(std::move(address), Type::pointer(place.type));
}

Type Checker::completed(const Type& type) {
  if (!type.is(Kind::record) || type.btf_id != 0) return type;
  return find_type(type.details->name, nullptr).value_or(type);
}

Node Checker::dereference(Node pointer) {
  if (is_reference(pointer)) return std::move(pointer.operands[0]);
  if (pointer.type.is(Kind::array)) return element(std::move(pointer), build::integer(0));
  if (pointer.type.is(Kind::integer))
    return build::load(Type::uint64(), as_integer(std::move(pointer)));
  if (!pointer.type.is(Kind::pointer)) {
    throw Error(fmt::format("{} is not a pointer", pointer.type.name()));
  }
  Type type = completed(pointer.type.element());
  if (type.is(Kind::nothing)) type = Type::uint64();
  if (type.is(Kind::record) && type.btf_id == 0) {
    throw Error(fmt::format("the fields of {} are not known", type.name()),
                "define it, or #include its header");
  }
  if (pointer.as<op::ContextAddress>() != nullptr) return build::context(std::move(type), 0);
  return build::load(std::move(type), std::move(pointer));
}

Field Checker::field(const Type& record, const std::string& name, Span span) {
  if (!record.is(Kind::record)) {
    throw Error(span, fmt::format("{} has no fields", record.name()),
                record.is(Kind::integer) ? "cast it first, as in ((struct path *)arg0)" : "");
  }
  const std::vector<Field>& fields = around.definitions.fields(record);
  if (const auto found = std::ranges::find(fields, name, &Field::name); found != fields.end()) {
    return *found;
  }
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& candidate : fields) names.push_back(candidate.name);
  throw Error(span, fmt::format("{} has no field `{}`", record.name(), name), suggest(name, names));
}

bool Checker::is_known_to_verifier(const Node& pointer) const {
  if (!in_kernel() || !around.settings.fast_paths || !pointer.type.is(Kind::pointer)) return false;
  // A signal's events pass 0 or 1 in place of this pointer, so the verifier takes it for a number.
  if (pointer.type.element().name() == "struct kernel_siginfo") return false;
  return pointer.calls(Builtin::curtask) ||
         (pointer.as<op::Context>() != nullptr && firing_->hook->kind().trusts_pointers);
}

// C headers name nested fields with macros, as in `#define s6_addr in6_u.u6_addr8`.
ast::ExprPtr Checker::field_macro(const Type& record, const std::string& name) {
  if (!record.is(Kind::record) || depth_ > limits::tree_depth ||
      std::ranges::count(around.definitions.fields(record), name, &Field::name) != 0) {
    return nullptr;
  }
  if (ast::ExprPtr path = around.definitions.c_macro(name)) return path;
  return around.definitions.define(name);
}

Node Checker::member_at(Node object, const ast::Expr& path, Span span) {
  const Scoped depth(depth_, depth_ + 1);
  if (const auto* name = std::get_if<ast::Name>(&path.node)) {
    return member(std::move(object), name->name, span);
  }
  const auto* last = std::get_if<ast::Member>(&path.node);
  if (last == nullptr) throw Error(span, "this macro does not name a field");
  return member(member_at(std::move(object), *last->object, span), last->field, span);
}

Node Checker::member(Node object, const std::string& name, Span span) {
  if (object.type.is(Kind::summary)) return summary_member(std::move(object), name, span);
  if (object.type.is(Kind::tuple)) {
    const uint32_t index = tuple_index(object.type, name, span);
    return readable(build::element(std::move(object), index));
  }
  if (is_reference(object)) return member(dereference(std::move(object)), name, span);
  bool direct = is_known_to_verifier(object) && object.type.element().btf_id != 0;
  while (object.type.is(Kind::pointer)) object = dereference(std::move(object));
  if (const ast::ExprPtr path = field_macro(object.type, name)) {
    return member_at(std::move(object), *path, span);
  }
  const Field wanted = field(object.type, name, span);
  if (wanted.bit_size != 0) return bitfield(std::move(object), wanted);
  // In a union the verifier goes by the first member that it finds at an offset.
  const auto overlaps = [&](const Field& other) {
    return other.bit_offset + 8 * other.type.size > wanted.bit_offset;
  };
  direct = direct && wanted.type.is_scalar() &&
           std::ranges::find_if(around.definitions.fields(object.type), overlaps)->name == name;
  Node part = part_at(std::move(object), wanted.bit_offset / 8, wanted.type);
  if (auto* load = std::get_if<op::Load>(&part.operation)) load->direct = direct;
  return readable(std::move(part));
}

Node Checker::check(const ast::Member& member) {
  const auto* name = std::get_if<ast::Name>(&spelled(*member.object).node);
  if (name == nullptr || name->name != "args") {
    return this->member(check(*member.object), member.field, member.field_span);
  }
  // Only the one field is read, and the common fields, which `args` as a whole lacks, are there.
  std::vector<std::string> names;
  std::string listing;
  const bool was_specific = firing_ != nullptr && firing_->is_specific;
  for (Argument& argument : hook_arguments()) {
    if (argument.name == member.field) {
      firing_->is_specific = was_specific || !argument.is_uniform;
      return readable(std::move(argument.value));
    }
    names.push_back(argument.name);
    if (!argument.name.starts_with("common_")) listing += " " + argument.name;
  }
  const std::string near = suggest(member.field, names);
  throw Error(member.field_span,
              fmt::format("{} has no argument `{}`", firing_->hook->name, member.field),
              !near.empty() ? near : "it has" + (listing.empty() ? " none" : ":" + listing));
}

Node Checker::element(Node object, Node index) {
  const Type type = object.type;
  if (type.is(Kind::summary)) return time_in_state(std::move(object), std::move(index));
  if (!index.type.is_scalar()) throw Error(fmt::format("an index cannot be {}", index.type.name()));
  index = as_integer(std::move(index));
  const Value* position = index.constant();
  if (type.is_stack()) {
    return element(build::element(std::move(object), 0), std::move(index));
  }
  if (type.is(Kind::tuple)) {
    if (position == nullptr) throw Error("the index of a tuple must be a constant");
    return member(std::move(object), std::to_string(position->bits()), span_);
  }
  if (type.is(Kind::pointer)) {
    return dereference(arithmetic(BinaryOp::add, std::move(object), std::move(index)));
  }
  if (!type.is(Kind::array) && !type.is(Kind::string) && !type.is(Kind::buffer)) {
    throw Error(fmt::format("{} cannot be indexed", type.name()));
  }
  const Type part = type.is(Kind::array) ? type.element() : Type::integer(1, false);
  const bool in_memory = object.as<op::Load>() != nullptr;
  // C ends a struct with an array of no or one element to mean that more follow.
  const bool is_open = in_memory && type.is(Kind::array) && type.count() <= 1;
  if (position != nullptr && type.is(Kind::array) && !is_open && position->bits() >= type.count()) {
    throw Error(fmt::format("index {} is outside {}", position->signed_bits(), type.name()));
  }
  if (position != nullptr && (type.is(Kind::array) || position->bits() < type.size)) {
    return part_at(std::move(object), position->bits() * part.size, part);
  }
  if (in_memory && (is_open || type.size > copied_array_bytes)) {
    Node first = address_of(std::move(object)).value_or(Node());
    return element(build::convert(std::move(first), Type::pointer(part)), std::move(index));
  }
  Node offset = arithmetic(BinaryOp::multiply, std::move(index), build::integer(part.size));
  return build::node(op::Extract{}, part, std::move(object), std::move(offset));
}

Node Checker::check(const ast::Index& index) {
  if (const std::optional<MapPlace> place = map_place(*site_)) {
    return read_map(place->name, map_key(place->name, place->keys));
  }
  if (index.keys.size() != 1) throw Error("only a map takes several keys");
  Node object = as_memory(check(*index.object));
  return readable(element(std::move(object), value(*index.keys[0])));
}

}  // namespace corescope
