#include "frontend/types/packed_text.h"

#include <algorithm>

#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr uint32_t word_bytes = 8;

// Drops what makes no difference to the packed bytes or to their text. Equal values of two types
// that differ only in that are then equal keys.
Type shape_of(Type type) {
  if (type.is(Kind::string) || type.is(Kind::buffer)) type.size = 0;
  type.is_literal = false;
  type.clock = Clock::none;
  if (!type.is(Kind::tuple)) return type;
  std::vector<Type> elements;
  for (const Type& element : type.elements()) elements.push_back(shape_of(element));
  Type tuple = Type::tuple(std::move(elements), type.details->names);
  tuple.rendering = type.rendering;
  return tuple;
}

uint32_t size_of_parts(const Type& type) {
  if (!type.is(Kind::tuple)) return layout_size(type);
  uint32_t bytes = 0;
  for (const Type& element : type.elements()) bytes += size_of_parts(element);
  return bytes;
}

std::string packed_parts(const Type& type, const Value& value) {
  std::string bytes;
  if (type.is(Kind::tuple)) {
    for (size_t i = 0; i < value.parts().size(); ++i) {
      bytes += packed_parts(type.elements()[i], value.parts()[i]);
    }
  } else if (type.is(Kind::string)) {
    bytes = value.bytes() + '\0';
  } else if (type.is(Kind::buffer)) {
    bytes = packed_parts(Type::uint64(), uint64_t{value.bytes().size()}) + value.bytes();
  } else {
    bytes.resize(layout_size(type));
    encode(type, value, bytes.data());
  }
  return bytes;
}

struct Unpacker {
  std::string_view rest;
  bool is_cut = false;

  Value next(const Type& type) {
    if (type.is(Kind::tuple)) {
      Value::List parts;
      for (const Type& element : type.elements()) parts.push_back(next(element));
      return parts;
    }
    if (type.is(Kind::buffer)) return take(next(Type::uint64()).bits());
    if (type.is(Kind::string)) {
      const size_t length = std::min(rest.find('\0'), rest.size());
      return take(length + 1).substr(0, length);
    }
    std::string bytes = take(layout_size(type));
    bytes.resize(layout_size(type));
    return decode(type, bytes.data());
  }

  std::string take(uint64_t count) {
    is_cut |= count > rest.size();
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return std::string(taken);
  }
};

}  // namespace

uint32_t packed_size(const Type& type) { return word_bytes + size_of_parts(type); }

Type packed_text(uint32_t bytes, uint32_t text_size) {
  // The room grows in large steps, so that `$s = concat($s, ...)` reaches its type in few rounds.
  const uint32_t most = 8 * std::clamp(text_size, 1024U, 4096U);
  uint32_t room = 128;
  while (room <= bytes && room < most) room *= 4;
  return Type::rendered(Rendering::packed, {Type::buffer(std::min(room, most))});
}

bool holds_packed_text(const Type& type) {
  return type.rendering == Rendering::packed ||
         (type.is(Kind::tuple) && std::ranges::any_of(type.elements(), holds_packed_text));
}

uint64_t shape_number(std::vector<Type>& shapes, const Type& type) {
  const Type shape = shape_of(type);
  const size_t number = std::ranges::find(shapes, shape) - shapes.begin();
  if (number == shapes.size()) shapes.push_back(shape);
  return number;
}

std::string pack(const Type& tuple, const Value& value) {
  const Value::List& parts = value.parts();
  return parts[0].bytes() + packed_parts(Type::uint64(), parts[1]) +
         packed_parts(tuple.elements()[2], parts[2]);
}

Unpacked unpack(const std::vector<Type>& shapes, std::string_view bytes) {
  Unpacked text;
  for (Unpacker unpacker = {bytes}; !unpacker.rest.empty();) {
    const uint64_t number = unpacker.next(Type::uint64()).bits();
    const Type shape = unpacker.is_cut ? Type::nothing() : shapes.at(number);
    Value value = unpacker.next(shape);
    // A number that was cut would print as a wrong one.
    text.is_cut = unpacker.is_cut;
    if (!text.is_cut) text.pieces.emplace_back(shape, std::move(value));
  }
  return text;
}

}  // namespace corescope
