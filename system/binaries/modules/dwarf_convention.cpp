// The rules are those of section 3.2.3 of the System V ABI for x86-64. Scalars of one word follow
// the same rules on arm64; for anything else there, only what DWARF states is used.
#include "system/binaries/modules/dwarf_convention.h"

#include <fmt/core.h>

#include <algorithm>

#include "system/arch/processor.h"

namespace corescope {
namespace {

constexpr bool knows_records = native_processor.has_system_v_records;
constexpr size_t float_registers = 8;

// A class with a virtual function, or with a destructor, copy or move constructor of its own, is
// passed by its address.
bool pins_object(const Die& method, const Die& record) {
  if (method.has(DW_AT_virtuality)) return true;
  if (method.has(DW_AT_artificial) || method.has(DW_AT_deleted) ||
      method.number(DW_AT_defaulted) == DW_DEFAULTED_in_class) {
    return false;
  }
  const std::string_view name = record.name();
  if (method.name()[0] == '~') return true;
  if (method.name() != name.substr(0, name.find('<'))) return false;
  const std::vector<Die> parameters = method.children();  // of a constructor: does it copy or move?
  const auto source = parameters.size() == 2 ? parameters[1].bare_type() : std::nullopt;
  const auto copied =
      source && source->tag() != DW_TAG_pointer_type ? source->bare_type() : std::nullopt;
  return copied && copied->name() == name;
}

}  // namespace

CallingConvention::CallingConvention(DwarfTypes& types, const Die& function)
    : types_(types),
      is_certain_(function.number(DW_AT_calling_convention).value_or(DW_CC_normal) ==
                  DW_CC_normal) {
  const std::optional<Die> result = function.bare_type();
  if (!knows_records || !result || !result->is_record()) return;
  const Shape shape = shape_of(*result);
  if (shape.size > 16 || shape.is_by_reference) {
    ++integers_;  // the caller says where to put the result
  } else {
    is_certain_ &= shape.is_known && !shape.is_in_memory;
  }
}

std::optional<Location> CallingConvention::next(const Die& parameter) {
  const std::optional<Die> type = parameter.bare_type();
  Shape shape = type ? shape_of(*type) : Shape{.is_known = false};
  // Clang only declares a class that a library defines, such as std::string.
  if (type && type->is_record() && !shape.is_known) {
    shape.is_by_reference |= is_passed_by_address(parameter);
  }
  is_certain_ &= shape.is_known || shape.is_by_reference;
  if (!is_certain_) return std::nullopt;
  if (!shape.is_by_reference) return place(shape);
  const std::string pointer = place({.size = 8, .words = {Shape::Word::integer}}).operand;
  return Location{pointer.starts_with('%') ? fmt::format("0({})", pointer) : "*" + pointer};
}

Location CallingConvention::place(const Shape& shape) {
  const Processor::Names registers = native_processor.call_arguments;
  const size_t integers = std::ranges::count(shape.words, Shape::Word::integer);
  const size_t floats = std::ranges::count(shape.words, Shape::Word::floating);
  if (shape.size > 16 || shape.is_in_memory || integers_ + integers > registers.size() ||
      floats_ + floats > float_registers) {
    const uint64_t start = (stack_ + shape.alignment - 1) / shape.alignment * shape.alignment;
    stack_ = start + (shape.size + 7) / 8 * 8;
    return {fmt::format("{}(%sp)", native_processor.first_stack_argument + start)};
  }
  const auto take = [&](Shape::Word word) {
    return word == Shape::Word::integer ? fmt::format("%{}", registers[integers_++]) : "$0";
  };
  const std::string low = take(shape.words[0]);
  const std::string high = take(shape.words[1]);
  floats_ += floats;
  if (floats > 0) return in_float_register;
  return {shape.size <= 8 ? low : fmt::format("8@{};8@{}", low, high)};
}

CallingConvention::Shape CallingConvention::shape_of(const Die& type) {
  Shape shape{.size = types_.complete(type).size()};
  budget_ = 10000;
  classify(type, 0, shape);
  shape.is_known &= knows_records || (!type.is_record() && shape.size <= 8);
  return shape;
}

void CallingConvention::classify(const Die& declared, uint64_t offset, Shape& shape) {
  const Die type = types_.complete(declared);
  shape.alignment = std::max(shape.alignment, type.number(DW_AT_alignment).value_or(0));
  if (--budget_ < 0 || type.has(DW_AT_declaration) || type.has(DW_AT_GNU_vector)) {
    shape.is_known = false;
  } else if (type.is_record()) {
    // Clang says how a class is passed. With GCC, its methods tell.
    const std::optional<uint64_t> stated = type.number(DW_AT_calling_convention);
    shape.is_by_reference |= stated == DW_CC_pass_by_reference;
    for (const Die& member : type.children()) {
      if (member.tag() == DW_TAG_subprogram && !stated) {
        shape.is_by_reference |= pins_object(member, type);
      }
      const bool holds_data = member.tag() == DW_TAG_member || member.tag() == DW_TAG_inheritance;
      const std::optional<Die> inner = holds_data ? member.bare_type() : std::nullopt;
      if (!inner || member.has(DW_AT_declaration)) continue;
      shape.is_by_reference |= member.has(DW_AT_virtuality);
      const uint64_t start = member.number(DW_AT_data_member_location).value_or(0);
      const uint64_t bits = member.number(DW_AT_data_bit_offset).value_or(0);
      classify(*inner, offset + start + bits / 64 * 8, shape);
    }
  } else if (const auto element = type.bare_type(); element && type.tag() == DW_TAG_array_type) {
    const uint64_t step = std::max<uint64_t>(element->size(), 1);
    for (uint64_t at = 0; at < std::min<uint64_t>(type.size(), 16); at += step) {
      classify(*element, offset + at, shape);
    }
  } else {
    classify_scalar(type, offset, shape);
  }
}

void CallingConvention::classify_scalar(const Die& type, uint64_t offset, Shape& shape) const {
  const uint64_t size = type.size();
  const uint64_t encoding = type.number(DW_AT_encoding).value_or(0);
  const bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float;
  const uint64_t alignment = encoding == DW_ATE_complex_float ? size / 2 : size;
  const bool is_long_double = std::string_view(type.name()).ends_with("long double");
  if (alignment == 0 || (alignment > 8 && is_float && !is_long_double)) {
    shape.is_known = false;
    return;
  }
  shape.alignment = std::max(shape.alignment, alignment);
  shape.is_in_memory |= is_long_double || offset % alignment != 0;
  // Before version 18, Clang placed an __int128 differently unless it fitted in the registers.
  if (size > 8 && !is_float && integers_ + 2 > native_processor.call_arguments.size()) {
    shape.is_known = false;
  }
  for (uint64_t word = offset / 8; word < shape.words.size() && word * 8 < offset + size; word++) {
    if (shape.words[word] != Shape::Word::integer) {
      shape.words[word] = is_float ? Shape::Word::floating : Shape::Word::integer;
    }
  }
}

}  // namespace corescope
