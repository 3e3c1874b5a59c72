#include "frontend/probes/function_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "system/base/text.h"

namespace corescope {
namespace {

bool is_digit_at(std::string_view text, size_t position) {
  return position < text.size() && isdigit(static_cast<unsigned char>(text[position])) != 0;
}

bool closes_rust_escape(std::string_view probe, size_t position) {
  const size_t opening = probe.substr(0, position).rfind('$');
  if (opening == std::string_view::npos) return false;
  const std::string code(probe.substr(opening + 1, position - opening - 1));
  return std::ranges::any_of(
      std::array{"C", "SP", "BP", "RF", "LT", "GT", "LP", "RP", "u[0-9a-f][0-9a-f]*"},
      [&](const char* form) { return glob_match(form, code); });
}

// Whether the byte would mean something else, even in quotes, or could drive a terminal.
bool needs_hex_escape(std::string_view name, size_t position) {
  const auto byte = static_cast<unsigned char>(name[position]);
  const std::string_view rest = name.substr(position + 1);
  const bool starts_offset = byte == '+' && is_digit_at(rest, 0);
  const bool starts_address = position == 0 && is_digit_at(name, 0);
  const bool starts_argument =
      byte == '$' && (rest.starts_with('{') ||
                      (is_digit_at(rest, 0) && !is_dollar_of_name(name, position, false)));
  // In UTF-8, the control characters U+0080 to U+009F start with 0xc2.
  const bool is_control = byte < ' ' || byte == 0x7f ||
                          (byte == 0xc2 && !rest.empty() && (rest[0] & 0xe0) == 0x80) ||
                          (position > 0 && name[position - 1] == '\xc2' && (byte & 0xe0) == 0x80);
  return byte == '"' || byte == '@' || byte == '\\' || starts_offset || starts_address ||
         starts_argument || is_control;
}

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char byte) {
    return isalnum(static_cast<unsigned char>(byte)) != 0 ||
           punctuation.find(byte) != std::string_view::npos;
  });
}

}  // namespace

bool is_dollar_of_name(std::string_view probe, size_t position, bool has_that_argument) {
  const bool is_in_word =
      position > 0 && isalnum(static_cast<unsigned char>(probe[position - 1])) != 0;
  return has_that_argument ? closes_rust_escape(probe, position) : is_in_word;
}

std::string function_in_probe(std::string_view name) {
  std::string spelling;
  for (size_t position = 0; position < name.size(); ++position) {
    if (needs_hex_escape(name, position)) {
      spelling += fmt::format("\\x{:02x}", static_cast<unsigned char>(name[position]));
    } else {
      spelling += name[position];
    }
  }
  return is_made_of(spelling, "_.$-()*[]") ? spelling : '"' + spelling + '"';
}

std::string path_in_probe(const std::string& path) {
  return path.find_first_of(" \t,;:{}=(") == std::string::npos ? path : '"' + path + '"';
}

std::string without_hex_escapes(std::string_view spelling) {
  std::string name;
  while (!spelling.empty()) {
    unsigned char byte = 0;
    const bool is_escape =
        spelling.size() >= 4 && spelling.starts_with("\\x") &&
        std::from_chars(&spelling[2], spelling.data() + 4, byte, 16).ptr == spelling.data() + 4;
    name += is_escape ? static_cast<char>(byte) : spelling.front();
    spelling.remove_prefix(is_escape ? 4 : 1);
  }
  return name;
}

}  // namespace corescope
