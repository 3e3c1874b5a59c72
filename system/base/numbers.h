// Reads numbers from text. Unlike the C library's functions, these refuse a number that does not
// fit its type, take no minus sign for an unsigned type, and do not depend on the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <type_traits>

namespace corescope {

// The base that is chosen as in C: "0x1f" is hexadecimal, "017" is octal and "15" is decimal.
constexpr int any_base = 0;

// Takes the number at the front of `text`, and moves `text` past it. If there is none, or it does
// not fit, `text` stays as it is. In base 16, a leading "0x" is allowed.
template <typename Number>
std::optional<Number> take_number(std::string_view& text, int base = 10) {
  Number value{};
  const char* const end = text.data() + text.size();
  std::from_chars_result result{};
  if constexpr (std::is_floating_point_v<Number>) {
    result = std::from_chars(text.data(), end, value);
  } else {
    const bool is_negative = std::is_signed_v<Number> && text.starts_with('-');
    std::string_view digits = text.substr(is_negative ? 1 : 0);
    if ((base == any_base || base == 16) &&
        (digits.starts_with("0x") || digits.starts_with("0X"))) {
      digits.remove_prefix(2);
      base = 16;
    } else if (base == any_base) {
      base = digits.starts_with('0') ? 8 : 10;
    }
    std::make_unsigned_t<Number> magnitude = 0;
    result = std::from_chars(digits.data(), end, magnitude, base);
    if (__builtin_mul_overflow(magnitude, is_negative ? -1 : 1, &value)) return std::nullopt;
  }
  if (result.ec != std::errc()) return std::nullopt;
  text.remove_prefix(result.ptr - text.data());
  return value;
}

// The number that is the whole of `text`.
template <typename Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  const std::optional<Number> value = take_number<Number>(text, base);
  return text.empty() ? value : std::nullopt;
}

// The number at the front of `text`, after any spaces and tabs. What follows it is ignored.
template <typename Number>
std::optional<Number> leading_number(std::string_view text, int base = 10) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return take_number<Number>(text, base);
}

// The number after the first `label` in `text`, such as the 42 in "Tgid:\t42".
template <typename Number>
std::optional<Number> labelled_number(std::string_view text, std::string_view label,
                                      int base = 10) {
  const size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  return leading_number<Number>(text.substr(at + label.size()), base);
}

}  // namespace corescope
