// The parsed form of a printf format. The checker parses a format once and checks it against the
// types of its arguments. The evaluator then prints from the parsed form.
//
// "took %5d ms\n" becomes one Conversion, {.before = "took ", .width = 5, .letters = "d"}, and the
// tail " ms\n".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

struct Conversion {
  static constexpr int absent = -1;
  static constexpr int from_argument = -2;  // `*`
  static constexpr int widest = 65536;

  std::string before;  // the literal text in front of it
  std::string flags;
  int width = absent;
  int precision = absent;
  uint32_t length = 0;  // the size in bytes that hh, h, l, ll, z, j or t asks for, or 0
  std::string letters;  // "d", "s", "rx", "gr"

  bool is_float() const;
};

struct Format {
  std::vector<Conversion> conversions;
  std::string tail;  // the literal text after the last conversion
};

// Throws an Error that has no place in the script, which the caller must add.
Format parse_format(std::string_view text);

}  // namespace corescope
