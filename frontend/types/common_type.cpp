#include "frontend/types/common_type.h"

#include <algorithm>

#include "frontend/types/aggregation.h"
#include "frontend/types/packed_text.h"

namespace corescope {
namespace {

using PlacedTypes = std::vector<PlacedType>;

template <typename Test>
bool all_are(const PlacedTypes& types, const Test& test) {
  return std::ranges::all_of(types, test, &PlacedType::type);
}

template <typename Test>
PlacedTypes those(PlacedTypes types, const Test& test) {
  std::erase_if(types, [&](const PlacedType& one) { return !test(one.type); });
  return types;
}

auto of_kind(Kind kind) {
  return [kind](const Type& type) { return type.is(kind); };
}

bool are_equal(const PlacedTypes& types) {
  return all_are(types, [&](const Type& type) { return type == types[0].type; });
}

Type largest(const PlacedTypes& types) {
  return std::ranges::max(types, {}, [](const PlacedType& one) { return one.type.size; }).type;
}

Clock common_clock(const PlacedTypes& types) {
  Clock clock = Clock::none;
  for (const PlacedType& one : types) {
    if (one.type.clock == Clock::none) continue;
    clock = clock == Clock::none || clock == one.type.clock ? one.type.clock : Clock::several;
  }
  return clock;
}

bool is_small_unsigned(const Type& type) { return !type.is_signed && type.size < 8; }

// For integers of which none is a literal.
Type common_sized_integer(const PlacedTypes& types) {
  const Type& first = types[0].type;
  const auto is_same_enum = [&](const Type& type) {
    return type.enumeration() != nullptr && type.name() == first.name() &&
           type.enumeration()->values == first.enumeration()->values;
  };
  if (are_equal(types) || all_are(types, is_same_enum)) return largest(types);
  if (all_are(types, is_small_unsigned)) return Type::integer(largest(types).size, false);
  return Type::integer(8, !all_are(types, [](const Type& type) { return !type.is_signed; }));
}

Type common_integer(PlacedTypes types) {
  const Clock clock = common_clock(types);
  for (PlacedType& one : types) one.type.clock = Clock::none;
  const PlacedTypes sized = those(types, [](const Type& type) { return !type.is_literal; });
  Type common = sized.empty() ? Type::literal() : common_sized_integer(sized);
  // A literal may be larger than a narrow type holds, but it is never negative.
  if (sized.size() < types.size() && common.size < 8) {
    if (common.enumeration() == nullptr)
      common = common.is_signed ? Type::int64() : Type::literal();
    common.size = 8;
  }
  common.clock = clock;
  return common;
}

Type common_pointer(const PlacedTypes& types) {
  // `void *`, and a pointer to a struct that is only declared, give way to any other pointer.
  const PlacedTypes typed = those(
      types, [](const Type& type) { return type.element().size != 0 || is_mixed_pointer(type); });
  if (typed.empty()) return types[0].type;
  // The same C type may have been read from two sources, such as the DWARF of two functions.
  const Type& first = typed[0].type;
  const auto is_like_first = [&](const Type& type) {
    return type.name() == first.name() && type.element().size == first.element().size;
  };
  return all_are(typed, is_like_first) ? first : Type::pointer(Type());
}

std::optional<Type> common_number(const PlacedTypes& types) {
  const PlacedTypes pointers = those(types, of_kind(Kind::pointer));
  if (!those(types, of_kind(Kind::floating)).empty()) {
    return pointers.empty() ? std::optional(Type::floating()) : std::nullopt;
  }
  if (!pointers.empty()) return common_pointer(pointers);
  return common_integer(those(types, of_kind(Kind::integer)));
}

// The aggregations must be the same. Only `dwell()` without an argument lacks its states, and a
// total may fall if any one sample says so.
std::optional<Type> common_sample(PlacedTypes types) {
  std::shared_ptr<const Enumeration> states;
  bool may_fall = false;
  for (const PlacedType& one : types) {
    may_fall |= one.type.aggregation().may_fall;
    const auto& own = one.type.aggregation().states;
    if (states && own && own->values != states->values) return std::nullopt;
    if (!states) states = own;
  }
  const auto with_states = [&](const Type& sample) {
    Aggregation aggregation = sample.aggregation();
    aggregation.states = states;
    aggregation.may_fall = may_fall;
    return aggregation;
  };
  const Aggregation common = with_states(types[0].type);
  for (PlacedType& one : types) {
    if (with_states(one.type) != common) return std::nullopt;
    one.type.details = nullptr;
  }
  return Type::sample(common, common_integer(types));
}

// Whether two tuples can be compared element by element.
bool have_same_shape(const Type& left, const Type& right) {
  if (!left.is(Kind::tuple) || !right.is(Kind::tuple) || left.rendering != right.rendering ||
      left.elements().size() != right.elements().size() ||
      !std::ranges::is_permutation(left.details->names, right.details->names)) {
    return false;
  }
  // A format fixes how each of its arguments is read, so none may be converted to another kind.
  const auto is_alike = [](const Type& one, const Type& other) {
    return one.is(Kind::tuple) ? have_same_shape(one, other) : one.kind == other.kind;
  };
  return left.rendering != Rendering::formatted ||
         std::ranges::equal(left.elements(), right.elements(), is_alike);
}

std::optional<Type> common_tuple(const PlacedTypes& types, uint32_t text_size) {
  const Type& first = types[0].type;
  if (!all_are(types, [&](const Type& type) { return have_same_shape(first, type); })) {
    return std::nullopt;
  }
  std::vector<Type> elements;
  for (uint32_t i = 0; i < first.elements().size(); ++i) {
    PlacedTypes column;
    for (const auto& [type, in_kernel] : types) {
      column.push_back({type.elements()[counterpart(first, i, type)], in_kernel});
    }
    std::optional<Type> element = common_type(column, text_size);
    if (!element) return std::nullopt;
    elements.push_back(std::move(*element));
  }
  Type tuple = Type::tuple(std::move(elements), first.details->names);
  tuple.rendering = first.rendering;
  return tuple;
}

// Whether the zero value of deferred text prints as nothing, so that it can stand for "".
bool can_be_empty(const Type& type) {
  return type.is_stack() || type.rendering == Rendering::formatted ||
         type.rendering == Rendering::packed;
}

std::optional<Type> common_text(const PlacedTypes& types, uint32_t text_size) {
  const bool stays_deferred = std::ranges::any_of(types, [](const PlacedType& one) {
    return one.type.is_deferred() && (one.in_kernel || one.type.rendering == Rendering::packed);
  });
  if (!stays_deferred) {
    Type string = Type::string(0, false);
    for (const PlacedType& one : types) {
      string.size = std::max(string.size, one.type.is_deferred() ? text_size : one.type.size);
      string.is_traced |= one.type.is_traced;
      string.is_escaped |= one.type.is_deferred() || one.type.is_escaped;
    }
    return string;
  }
  const PlacedTypes filled = those(types, [](const Type& type) { return !type.is_empty_string(); });
  std::optional<Type> one_shape = common_tuple(filled, text_size);
  if (one_shape && can_be_empty(*one_shape)) return one_shape;
  uint32_t bytes = 0;
  for (const PlacedType& one : types) {
    const bool is_packed = one.type.rendering == Rendering::packed;
    bytes = std::max(bytes, is_packed ? one.type.element().size - 1 : packed_size(one.type));
  }
  return packed_text(bytes, text_size);
}

}  // namespace

bool is_mixed_pointer(const Type& type) {
  return type.is(Kind::pointer) && type.element().is(Kind::unknown);
}

uint32_t counterpart(const Type& tuple, uint32_t index, const Type& other) {
  const std::vector<std::string>& names = other.details->names;
  return names.empty() ? index
                       : std::ranges::find(names, tuple.details->names[index]) - names.begin();
}

std::optional<Type> common_type(const std::vector<PlacedType>& types, uint32_t text_size) {
  if (are_equal(types)) return types[0].type;
  const auto is_sample = [](const Type& type) { return type.is_sample(); };
  if (!those(types, is_sample).empty()) {
    return all_are(types, is_sample) ? common_sample(types) : std::nullopt;
  }
  if (all_are(types, [](const Type& type) { return type.is_number(); })) {
    return common_number(types);
  }
  const auto is_like_first_array = [&](const Type& type) {
    return type.is(Kind::array) && type.element() == types[0].type.element();
  };
  if (all_are(types, of_kind(Kind::buffer)) || all_are(types, is_like_first_array)) {
    return largest(types);
  }
  if (std::optional<Type> tuple = common_tuple(types, text_size)) return tuple;
  if (!all_are(types, [](const Type& type) { return type.is_text(); })) return std::nullopt;
  return common_text(types, text_size);
}

}  // namespace corescope
