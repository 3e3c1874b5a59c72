// The conversions of `printf`. Strings and plain integers make up nearly all of a flood of lines,
// so they are written and padded here, which is faster. The C library does the other conversions.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "frontend/types/operators.h"
#include "runtime/output/event_renderer.h"
#include "runtime/output/renderer.h"

namespace corescope {
namespace {

template <typename Number>
void append_c_conversion(std::string& out, const Conversion& conversion, int width, int precision,
                         const char* length, Number number) {
  std::string format = '%' + conversion.flags + "*.*" + length + conversion.letters;
  size_t start = out.size();
  out.resize(start + std::abs(width) + std::max(precision, 0) + 400);  // 1e308 has 309 digits
  int written =
      std::snprintf(&out[start], out.size() - start, format.c_str(), width, precision, number);
  out.resize(start + std::max(written, 0));
}

// Gives the bits that an integer conversion prints. A value of known type is shown whole, even by
// `%d`, unless `h` or `hh` cuts it. A narrow negative value under `%x` or `%u` is 32 bits wide, as
// in C. A register such as arg0 has no type, so it is as wide as the conversion says.
uint64_t integer_for(const Conversion& conversion, bool as_signed, const Type& type,
                     const Value& value) {
  uint32_t bytes = conversion.length;
  if (bytes == 0) {
    bool is_int = type.is_untyped || (!as_signed && type.is(Kind::integer) && type.size < 8);
    bytes = is_int ? 4 : 8;
  }
  uint32_t spare = 64 - 8 * bytes;
  uint64_t top = value.bits() << spare;
  return as_signed ? static_cast<int64_t>(top) >> spare : top >> spare;
}

void append_integer_conversion(std::string& out, const Conversion& conversion, int width,
                               int precision, const Type& type, const Value& value) {
  char letter = conversion.letters[0];
  bool as_signed = letter == 'd' || letter == 'i';
  uint64_t bits = integer_for(conversion, as_signed, type, value);
  if (precision >= 0 || letter == 'X' || (!conversion.flags.empty() && conversion.flags != "-")) {
    append_c_conversion(out, conversion, width, precision, "l", bits);
  } else if (as_signed || letter == 'u') {
    append_integer(out, bits, as_signed);
  } else {
    char digits[24];
    out.append(digits, std::to_chars(digits, std::end(digits), bits, letter == 'x' ? 16 : 8).ptr);
  }
}

void append_hex(std::string& out, std::string_view bytes, std::string_view prefix,
                std::string_view separator) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i > 0) out += separator;
    append_hex_byte(out += prefix, bytes[i]);
  }
}

void pad(std::string& out, size_t start, int width) {
  size_t wanted = std::abs(width);
  size_t written = out.size() - start;
  if (written < wanted) out.insert(width < 0 ? out.size() : start, wanted - written, ' ');
}

}  // namespace

void Renderer::append_text_conversion(std::string& out, const Conversion& conversion, int precision,
                                      const Type& type, const Value& value, Escaping escaping) {
  size_t start = out.size();
  std::string_view letters = conversion.letters;
  if (letters == "s" && type.is(Kind::string)) {
    // Cut before it is escaped, so that no escape is cut in half.
    append_escaped(out, std::string_view(value.bytes()).substr(0, precision),
                   type.is_traced ? escaping : Escaping::none);
    return;
  }
  if (letters == "s") append(out, type, value, {.escaping = escaping});
  if (letters == "r") append_buffer(out, value.bytes());
  if (letters == "rx") append_hex(out, value.bytes(), "\\x", "");
  if (letters == "rh") append_hex(out, value.bytes(), "", " ");
  if (letters == "gr") out += events().allocation_flags(value.bits());
  if (letters == "c") out += static_cast<char>(value.bits());
  if (letters == "p") out += value.bits() == 0 ? "(nil)" : fmt::format("{:#x}", value.bits());
  if (precision >= 0 && letters != "c" && letters != "p") {
    out.resize(std::min(out.size(), start + precision));
  }
}

void Renderer::append_formatted(std::string& out, const Format& format, std::span<const Type> types,
                                std::span<const Value> arguments, Destination& destination) {
  size_t next = 0;
  auto resolve = [&](int number) {
    if (number != Conversion::from_argument) return number;
    return static_cast<int>(std::clamp<int64_t>(arguments[next++].signed_bits(),
                                                -Conversion::widest, Conversion::widest));
  };
  for (const Conversion& conversion : format.conversions) {
    out += conversion.before;
    // As in C, a negative width aligns to the left and a negative precision is none.
    int width = conversion.width == Conversion::absent ? 0 : resolve(conversion.width);
    if (conversion.flags.find('-') != std::string::npos) width = -std::abs(width);
    int precision = std::max(resolve(conversion.precision), -1);
    const Type& type = types[next];
    const Value& value = arguments[next++];

    size_t start = out.size();
    bool is_foreign = false;
    switch (conversion.letters[0]) {
      case 'd':
      case 'i':
      case 'u':
      case 'x':
      case 'X':
      case 'o':
        append_integer_conversion(out, conversion, width, precision, type, value);
        break;
      default:
        if (conversion.is_float()) {
          append_c_conversion(out, conversion, width, precision, "",
                              convert(type, Type::floating(), value).number());
        } else {
          append_text_conversion(out, conversion, precision, type, value, destination.escaping);
          is_foreign = type.is_traced || !type.is(Kind::string);
        }
    }
    pad(out, start, width);
    if (is_foreign) destination.protect(out, start);
  }
  out += format.tail;
}

}  // namespace corescope
