#include "frontend/check/inference.h"

#include <fmt/core.h>

#include <algorithm>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

constexpr int narrowing_rounds = 8;
constexpr int most_rounds = 200;

Type common_integer(const Type& left, const Type& right) {
  const auto is_small = [](const Type& type) {
    return type.is_literal || (!type.is_signed && type.size < 8);
  };
  if (right.is_literal && !left.is_literal) return common_integer(right, left);
  if (left.is_literal && (right.size == 8 || right.enumeration() != nullptr)) {
    Type wide = right;
    wide.size = 8;
    return wide;
  }
  if (is_small(left) && is_small(right)) {
    return left.is_literal ? left : Type::integer(std::max(left.size, right.size), false);
  }
  // Negative numbers are far commoner than those from 2^63 on, so a mix of signs is signed.
  const auto is_negative = [&](const Type& type) { return type.is_signed && !is_small(type); };
  Type wide = Type::integer(8, is_negative(left) || is_negative(right));
  wide.is_untyped = left.is_untyped && right.is_untyped;
  return wide;
}

std::optional<Type> common_tuple(const Type& left, const Type& right, uint32_t text_size) {
  if (left.rendering != right.rendering || left.elements().size() != right.elements().size() ||
      !std::ranges::is_permutation(left.details->names, right.details->names)) {
    return std::nullopt;
  }
  std::vector<Type> elements;
  for (size_t i = 0; i < left.elements().size(); ++i) {
    std::optional<Type> element =
        common_type(left.elements()[i], right.elements()[counterpart(left, i, right)], text_size);
    if (!element) return std::nullopt;
    elements.push_back(std::move(*element));
  }
  Type tuple = Type::tuple(std::move(elements), left.details->names);
  tuple.rendering = left.rendering;
  return tuple;
}

std::optional<Type> common_text(const Type& left, const Type& right, uint32_t text_size) {
  Type text = Type::string(0, false);
  for (const Type* type : {&left, &right}) {
    const bool is_rendered = type->rendering != Rendering::none;
    if (!is_rendered && !type->is(Kind::string)) return std::nullopt;
    text.size = std::max(text.size, is_rendered ? text_size : type->size);
    text.is_traced |= type->is_traced;
    text.is_escaped |= is_rendered || type->is_escaped;
  }
  return text;
}

}  // namespace

uint32_t counterpart(const Type& tuple, uint32_t index, const Type& other) {
  const std::vector<std::string>& names = other.details->names;
  return names.empty() ? index
                       : std::ranges::find(names, tuple.details->names[index]) - names.begin();
}

std::optional<Type> common_type(const Type& left, const Type& right, uint32_t text_size) {
  if (left == right || right.is(Kind::unknown)) return left;
  if (left.is(Kind::unknown)) return right;
  if (left.kind > right.kind) return common_type(right, left, text_size);
  if (left.is(Kind::boolean) && right.is(Kind::integer)) return right;
  if (left.is(Kind::integer) && right.is(Kind::integer)) return common_integer(left, right);
  if (left.is(Kind::integer) && (right.is(Kind::floating) || right.is(Kind::pointer))) return right;
  if (left.kind == right.kind) {
    if (left.is(Kind::pointer)) return left.element().size == 0 ? right : left;
    if (left.is(Kind::buffer) || (left.is(Kind::array) && left.element() == right.element())) {
      return left.size > right.size ? left : right;
    }
    if (left.is(Kind::tuple)) {
      if (std::optional<Type> tuple = common_tuple(left, right, text_size)) return tuple;
    }
  }
  return common_text(left, right, text_size);
}

uint32_t Inference::instance(uint32_t parent, const void* site) {
  return instances_.try_emplace({parent, site}, instances_.size() + 1).first->second;
}

Type Inference::read(Slot& slot) {
  slot.relied_on = true;
  if (!slot.type.is(Kind::unknown)) return slot.type;
  if (guessing_) return Type::literal();
  waiting_ = true;
  throw Unresolved{};
}

Type Inference::write(Slot& slot, const Type& type, Span span, const std::string& what) {
  const std::optional<Type> seen = common_type(slot.seen, type, text_size_);
  if (!seen) {
    throw Error(fmt::format("{} is {} here, but {} on line {}", what, type.name(), slot.seen.name(),
                            slot.first.line()),
                "it has one type in the whole script");
  }
  if (slot.seen.is(Kind::unknown)) slot.first = span;
  slot.seen = *seen;
  Type widened = common_type(slot.type, type, text_size_).value_or(*seen);
  if (widened != slot.type) {
    progressed_ = true;
    changed_ |= slot.relied_on;
    slot.type = std::move(widened);
  }
  slot.relied_on = true;
  return slot.type;
}

void Inference::learn(bool& fact) {
  if (fact) return;
  fact = true;
  changed_ = true;
  throw Unresolved{};
}

Inference Inference::with_dropped_code() const {
  Inference copy = *this;
  copy.guessing_ = false;
  copy.sees_dropped_code_ = true;
  return copy;
}

void Inference::take_missing_types(const Inference& other) {
  const auto take = [](Slot& slot, const Slot& from) {
    if (slot.type.is(Kind::unknown)) slot.type = from.type;
  };
  for (auto& [instance, slot] : variables_) take(slot, other.variables_.at(instance));
  for (const auto& [name, from] : other.maps_) {
    MapFacts& facts = maps_[name];
    if (!facts.is_written) facts.aggregation = from.aggregation;
    take(facts.key, from.key);
    take(facts.value, from.value);
  }
}

bool Inference::finish_round() {
  if (++rounds_ == most_rounds) {
    throw Error(fmt::format("the types of this script do not settle in {} rounds", most_rounds),
                "assign maps and variables before the lines that read them");
  }
  const auto settle = [&](Slot& slot) {
    if (rounds_ < narrowing_rounds && !waiting_ && !slot.is_declared &&
        !slot.seen.is(Kind::unknown) && slot.seen != slot.type) {
      slot.type = slot.seen;
      changed_ = true;
    }
    slot.seen = {};
    slot.relied_on = false;
  };
  for (auto& [instance, slot] : variables_) settle(slot);
  for (auto& [name, facts] : maps_) {
    settle(facts.key);
    settle(facts.value);
  }
  const bool stands = !changed_ && !waiting_;
  guessing_ |= waiting_ && !changed_ && !progressed_;
  changed_ = progressed_ = waiting_ = false;
  return stands;
}

}  // namespace corescope
