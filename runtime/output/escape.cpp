#include "runtime/output/escape.h"

#include <fmt/core.h>

namespace corescope {

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  const std::string valid = escaped(text, Escaping::invalid);
  for (std::string_view rest = valid; !rest.empty();) {
    const auto [code, bytes] = first_character(rest);
    if (code == '"' || code == '\\') {
      (out += '\\') += rest[0];
    } else if (code == '\n') {
      out += "\\n";
    } else if (code == '\t') {
      out += "\\t";
    } else if (is_control(code)) {
      out += fmt::format("\\u{:04x}", code);
    } else {
      out += rest.substr(0, bytes);
    }
    rest.remove_prefix(bytes);
  }
  out += '"';
}

std::string json_string(std::string_view text) {
  std::string result;
  append_json_string(result, text);
  return result;
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char byte : text) {
    const bool is_markup = byte == '<' || byte == '>' || byte == '&';
    result += is_markup ? "&#" + std::to_string(byte) + ';' : std::string(1, byte);
    // These two are valid UTF-8, but XML has no way to write them, and would refuse the whole file.
    if (result.ends_with("\uFFFE") || result.ends_with("\uFFFF")) {
      result.replace(result.size() - 3, 3, "\uFFFD");
    }
  }
  return result;
}

}  // namespace corescope
