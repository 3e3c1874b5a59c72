// Makes text from outside, such as a traced process's name, safe to show. In every mode but `none`,
// a byte that is not part of valid UTF-8 becomes `\xNN`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace corescope {

struct Character {
  uint32_t code = 0;
  size_t bytes = 0;  // 0 if the text does not start with valid UTF-8
};
// `text` must not be empty.
Character first_character(std::string_view text);

// Whether a character acts on the text around it, and is not shown itself. U+009B starts a command
// to the terminal, for example, and after U+202E the name "gpj.exe" reads "exe.jpg".
bool is_control(uint32_t code);

enum class Escaping {
  none,
  terminal,  // also control characters, as `\n`, `\t`, `\r` or `\xNN` for each byte
  lines,     // the same, but newlines, tabs and NULs pass
  invalid,   // nothing else; for formats that have their own way to write control characters
};

void append_escaped(std::string& out, std::string_view text,
                    Escaping escaping = Escaping::terminal);
std::string escaped(std::string_view text, Escaping escaping = Escaping::terminal);

void append_hex_byte(std::string& out, char byte);

}  // namespace corescope
