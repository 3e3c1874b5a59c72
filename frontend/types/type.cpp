// Constructs, compares and names types. Two Types are equal if they have the same structure, even
// when their Details are different objects.
#include "frontend/types/type.h"

#include <fmt/core.h>

#include <ctime>
#include <tuple>

#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

Type with_details(Kind kind, uint32_t size, Type::Details details) {
  return {
      .kind = kind, .size = size, .details = std::make_shared<Type::Details>(std::move(details))};
}

std::string tuple_name(const Type& type) {
  switch (type.rendering) {
    case Rendering::none:
      break;
    case Rendering::kernel_stack:
      return "kstack";
    case Rendering::user_stack:
      return "ustack";
    case Rendering::kernel_symbol:
      return "ksym";
    case Rendering::user_symbol:
      return "usym";
    case Rendering::kernel_module:
    case Rendering::user_module:
      return "module";
    case Rendering::address:
      return "inet";
    case Rendering::socket:
      return "sockaddr";
    case Rendering::mac_address:
      return "macaddr";
    case Rendering::timestamp:
      return "timestamp";
    case Rendering::user_name:
      return "username";
    case Rendering::cgroup_path:
      return "cgroup_path";
    case Rendering::event:
      return "event";
    case Rendering::flags:
    case Rendering::system_call:
    case Rendering::formatted:
    case Rendering::packed:
      return "formatted text";
  }
  std::string text;
  for (size_t i = 0; i < type.elements().size(); ++i) {
    if (i > 0) text += ", ";
    if (!type.details->names.empty()) text += type.details->names[i] + " = ";
    text += type.elements()[i].name();
  }
  return "(" + text + ")";
}

}  // namespace

int clock_id(Clock clock) {
  if (clock == Clock::monotonic) return CLOCK_MONOTONIC;
  return clock == Clock::tai ? CLOCK_TAI : CLOCK_BOOTTIME;
}

Type Type::nothing() { return {.kind = Kind::nothing}; }
Type Type::boolean() { return {.kind = Kind::boolean, .size = 1}; }
Type Type::floating() { return {.kind = Kind::floating, .size = 8, .is_signed = true}; }
Type Type::buffer(uint32_t size) { return {.kind = Kind::buffer, .size = size}; }
Type Type::untyped() { return {.kind = Kind::integer, .size = 8, .is_untyped = true}; }

Type Type::integer(uint32_t size, bool is_signed) {
  return {.kind = Kind::integer, .size = size, .is_signed = is_signed};
}

Type Type::literal() {
  return {.kind = Kind::integer, .size = 8, .is_signed = true, .is_literal = true};
}

Type Type::enumerated(std::shared_ptr<const Enumeration> values, uint32_t size, bool is_signed) {
  Type type = with_details(Kind::integer, size, {.enumeration = std::move(values)});
  type.is_signed = is_signed;
  return type;
}

Type Type::pointer(Type pointee) {
  return with_details(Kind::pointer, 8, {.elements = {std::move(pointee)}});
}

Type Type::string(uint32_t size, bool is_traced) {
  return {.kind = Kind::string, .size = size, .is_traced = is_traced};
}

Type Type::array(Type element, uint32_t count) {
  const uint32_t size = element.size * count;
  return with_details(Kind::array, size, {.elements = {std::move(element)}});
}

Type Type::record(std::string name, uint32_t size, std::shared_ptr<btf> types, uint32_t id) {
  Type type =
      with_details(Kind::record, size, {.name = std::move(name), .types = std::move(types)});
  type.btf_id = id;
  return type;
}

Type Type::tuple(std::vector<Type> elements, std::vector<std::string> names) {
  return with_details(Kind::tuple, 0, {.elements = std::move(elements), .names = std::move(names)});
}

Type Type::rendered(Rendering rendering, std::vector<Type> elements) {
  Type type = tuple(std::move(elements));
  type.rendering = rendering;
  return type;
}

Type Type::aggregated(const Aggregation& aggregation) {
  return with_details(Kind::aggregation, 8 * aggregation.words(),
                      {.aggregation = std::make_shared<Aggregation>(aggregation)});
}

Type Type::sample(const Aggregation& aggregation, Type integer) {
  integer.details =
      std::make_shared<Details>(Details{.aggregation = std::make_shared<Aggregation>(aggregation)});
  return integer;
}

Type Type::list(Type element) {
  return with_details(Kind::list, 0, {.elements = {std::move(element)}});
}

uint32_t Type::count() const { return element().size == 0 ? 0 : size / element().size; }

std::string Type::name() const {
  switch (kind) {
    case Kind::unknown:
      return "unknown";
    case Kind::nothing:
      return "void";
    case Kind::boolean:
      return "bool";
    case Kind::floating:
      return "float";
    case Kind::string:
      return "string";
    case Kind::buffer:
      return "buffer";
    case Kind::record:
      return details->name;
    case Kind::tuple:
      return tuple_name(*this);
    case Kind::pointer:
      return element().name() + " *";
    case Kind::array:
      return fmt::format("{}[{}]", element().name(), count());
    case Kind::list:
      return "list of " + element().name();
    case Kind::aggregation:
      return aggregation().name();
    case Kind::integer:
      break;
  }
  if (is_sample()) return aggregation().name() + "()";
  if (enumeration() != nullptr) return "enum " + enumeration()->name;
  return fmt::format("{}int{}", is_signed ? "" : "u", size * 8);
}

bool Type::operator==(const Type& other) const {
  const auto flags = [](const Type& type) {
    return std::tie(type.kind, type.size, type.is_signed, type.is_literal, type.is_untyped,
                    type.is_char, type.is_traced, type.is_escaped, type.clock, type.rendering,
                    type.btf_id);
  };
  if (flags(*this) != flags(other)) return false;
  if (details == other.details) return true;
  if (!details || !other.details) return false;
  if (is_sample() != other.is_sample()) return false;
  if (is(Kind::aggregation) || is_sample()) return aggregation() == other.aggregation();
  // An enum read twice from BTF gives two objects.
  if (is(Kind::integer)) {
    return enumeration()->name == other.enumeration()->name &&
           enumeration()->values == other.enumeration()->values;
  }
  return details->name == other.details->name && details->names == other.details->names &&
         elements() == other.elements();
}

}  // namespace corescope
