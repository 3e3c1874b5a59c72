// A script's text, and places in it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

struct Source {
  std::string name;
  std::string text;  // no byte order mark, and every line ends in a bare \n
  std::vector<uint32_t> line_starts;
  bool is_library = false;
};

// Throws Error for text that is too long or is not UTF-8.
Source make_source(std::string name, std::string text, bool is_library = false);

// The same, but kept for the life of the process, so that a Span never dangles.
const Source& add_source(std::string name, std::string text, bool is_library = false);

struct Span {
  const Source* source = nullptr;  // none for what has no place in a script
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t line() const;    // from 1; 0 without a source
  uint32_t column() const;  // from 1, in characters
  std::string_view text() const;
  std::string_view line_text() const;
  bool operator==(const Span&) const = default;
};

}  // namespace corescope
