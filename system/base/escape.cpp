#include "system/base/escape.h"

namespace corescope {
namespace {

bool passes(uint32_t code, Escaping escaping) {
  return !is_control(code) || escaping == Escaping::invalid ||
         (escaping == Escaping::lines && (code == '\n' || code == '\t' || code == 0));
}

}  // namespace

Character first_character(std::string_view text) {
  auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || bytes > text.size()) return {};
  uint32_t code = lead & (0x7fU >> bytes);
  for (char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  // U+FFFE and U+FFFF are valid UTF-8, but not valid XML.
  bool is_reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  if (code < smallest[bytes] || code > 0x10ffff || is_reserved) return {};
  return {code, bytes};
}

bool is_control(uint32_t code) {
  if (code < 0xa0) return code < 0x20 || code >= 0x7f;
  const bool marks_direction = code == 0x061c || code == 0x200e || code == 0x200f;
  const bool ends_line = code == 0x2028 || code == 0x2029;
  const bool turns_direction =
      (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x206f);
  return marks_direction || ends_line || turns_direction;
}

void append_hex_byte(std::string& out, char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out += digits[byte >> 4 & 15];
  out += digits[byte & 15];
}

void append_escaped(std::string& out, std::string_view text, Escaping escaping) {
  size_t plain = escaping == Escaping::none ? text.size() : 0;
  while (plain < text.size()) {
    Character next = first_character(text.substr(plain));
    if (next.bytes > 0 && passes(next.code, escaping)) {
      plain += next.bytes;
      continue;
    }
    out += text.substr(0, plain);
    switch (char byte = text[plain]) {
      case '\n':
        out += "\\n";
        break;
      case '\t':
        out += "\\t";
        break;
      case '\r':
        out += "\\r";
        break;
      default:
        out += "\\x";
        append_hex_byte(out, byte);
    }
    text.remove_prefix(plain + 1);
    plain = 0;
  }
  out += text;
}

std::string escaped(std::string_view text, Escaping escaping) {
  std::string result;
  append_escaped(result, text, escaping);
  return result;
}

}  // namespace corescope
