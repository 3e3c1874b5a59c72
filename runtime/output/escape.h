// Makes text from outside, such as a traced process's name, safe to show. In every mode but `none`,
// a byte that is not part of valid UTF-8 becomes `\xNN`.
#pragma once

#include <string>
#include <string_view>

namespace corescope {

enum class Escaping {
  none,
  terminal,  // also control characters, as `\n`, `\t`, `\r` or `\xNN`
  lines,     // the same, but newlines, tabs and NULs pass
  invalid,   // nothing else; for formats that have their own way to write control characters
};

void append_escaped(std::string& out, std::string_view text,
                    Escaping escaping = Escaping::terminal);
std::string escaped(std::string_view text, Escaping escaping = Escaping::terminal);

// Appends any bytes as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text);
// Makes text that is already `escaped` safe as the content of an XML element.
std::string xml_text(std::string_view text);

void append_hex_byte(std::string& out, char byte);

}  // namespace corescope
