// A conversion is %[flags][width][.precision][length]letters. Each `take` function reads one of
// those parts and removes it from the front of the text.
#include "frontend/syntax/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// The first match wins, so "hh" must come before "h", and "rx" before "r".
constexpr std::pair<std::string_view, uint32_t> lengths[] = {
    {"hh", 1}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"j", 8}, {"t", 8}, {"L", 8}};
constexpr std::string_view letters[] = {"rx", "rh", "gr", "r", "d", "i", "u", "x", "X", "o", "c",
                                        "p",  "s",  "f",  "F", "e", "E", "g", "G", "a", "A"};

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

int take_number(std::string_view& text, int otherwise) {
  if (take(text, "*")) return Conversion::from_argument;
  int number = otherwise;
  for (; !text.empty() && std::isdigit(static_cast<unsigned char>(text[0]));
       text.remove_prefix(1)) {
    number = std::max(number, 0) * 10 + (text[0] - '0');
    if (number > Conversion::widest) {
      throw Error(fmt::format("a width or precision can be at most {}", Conversion::widest));
    }
  }
  return number;
}

// A percent sign that no letter follows, after any flags and digits, starts no conversion.
bool is_lone_percent(std::string_view text) {
  const size_t next = text.find_first_not_of("-+ #'.*0123456789", 1);
  return next == std::string_view::npos || !std::isalpha(static_cast<unsigned char>(text[next]));
}

// `text` starts after the percent sign.
Conversion take_conversion(std::string_view& text) {
  std::string_view start = text;
  Conversion conversion;
  conversion.flags = text.substr(0, text.find_first_not_of("-+ #0'"));
  text.remove_prefix(conversion.flags.size());
  conversion.width = take_number(text, Conversion::absent);
  if (take(text, ".")) conversion.precision = take_number(text, 0);
  for (auto [spelling, bytes] : lengths) {
    if (conversion.length == 0 && take(text, spelling)) conversion.length = bytes;
  }
  for (std::string_view spelling : letters) {
    if (!take(text, spelling)) continue;
    conversion.letters = spelling;
    return conversion;
  }
  bool shows_next = !text.empty() && std::isgraph(static_cast<unsigned char>(text[0]));
  throw Error(fmt::format("`%{}` is not a conversion",
                          start.substr(0, start.size() - text.size() + size_t{shows_next})),
              "write `%%` for a percent sign");
}

}  // namespace

bool Conversion::is_float() const {
  return letters.size() == 1 && std::string_view("fFeEgGaA").find(letters[0]) != letters.npos;
}

Format parse_format(std::string_view text) {
  Format format;
  while (!text.empty()) {
    if (take(text, "%%")) {
      format.tail += '%';
    } else if (text[0] == '%' && !is_lone_percent(text)) {
      text.remove_prefix(1);
      format.conversions.push_back(take_conversion(text));
      std::swap(format.conversions.back().before, format.tail);
    } else {
      format.tail += text[0];
      text.remove_prefix(1);
    }
  }
  return format;
}

}  // namespace corescope
