// Reads the values of literals and the text of comments, and explains text that is not a token.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "frontend/syntax/limits.h"
#include "frontend/syntax/tokens.h"
#include "system/base/numbers.h"

namespace corescope::syntax {
namespace {

std::string without_separators(Span token) {
  std::string text(token.text());
  std::erase(text, '_');
  return text;
}

// Takes up to `most` digits from the front of `text`.
std::errc take_digits(std::string_view& text, uint64_t& value, int base, size_t most = SIZE_MAX) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + std::min(most, text.size()), value, base);
  text.remove_prefix(end - text.data());
  return error;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::string_view line_at(const Source& source, size_t index) {
  return trim(Span{&source, source.line_starts[index], source.line_starts[index]}.line_text());
}

std::string uncomment(std::string_view line, std::string_view markers) {
  line.remove_prefix(std::min(line.find_first_not_of(markers), line.size()));
  return std::string(line.substr(line.starts_with(' '))) + '\n';
}

}  // namespace

uint64_t integer_value(Span token) {
  static constexpr uint64_t second = 1'000'000'000;
  static constexpr std::pair<std::string_view, uint64_t> suffixes[] = {{"", 1},
                                                                       {"u", 1},
                                                                       {"l", 1},
                                                                       {"ul", 1},
                                                                       {"lu", 1},
                                                                       {"ll", 1},
                                                                       {"ull", 1},
                                                                       {"llu", 1},
                                                                       {"ns", 1},
                                                                       {"us", 1000},
                                                                       {"ms", 1'000'000},
                                                                       {"s", second},
                                                                       {"m", 60 * second},
                                                                       {"h", 3600 * second},
                                                                       {"d", 86400 * second}};
  std::string text = without_separators(token);
  for (char& letter : text) {
    if (std::string_view("BELUX").find(letter) != std::string_view::npos) letter += 'a' - 'A';
  }
  const int base = text.starts_with("0x")   ? 16
                   : text.starts_with("0b") ? 2
                   : text[0] == '0'         ? 8
                                            : 10;
  auto rest = std::string_view(text).substr(base == 16 || base == 2 ? 2 : 0);
  uint64_t value = 0;
  uint64_t exponent = 0;
  std::errc error = take_digits(rest, value, base);
  if (error == std::errc() && rest.starts_with('e'))
    error = take_digits(rest = rest.substr(1), exponent, 10);
  const auto* suffix = std::ranges::find(suffixes, rest, [](const auto& row) { return row.first; });
  if (error == std::errc::invalid_argument || suffix == std::end(suffixes)) {
    throw Error(
        token, quote(token.text()) + " is not a number",
        base == 8 ? "a leading 0 makes a number octal" : "the units are ns, us, ms, s, m, h and d");
  }
  bool overflows = error != std::errc() || __builtin_mul_overflow(value, suffix->second, &value);
  while (!overflows && value != 0 && exponent-- > 0)
    overflows = __builtin_mul_overflow(value, 10, &value);
  if (overflows) throw Error(token, "this number does not fit in 64 bits");
  return value;
}

double float_value(Span token) {
  if (const std::optional<double> value = parse_number<double>(without_separators(token))) {
    return *value;
  }
  throw Error(token, "this number does not fit in a float");
}

void check_length(Span literal, const std::string& value) {
  if (value.size() > limits::literal_bytes) {
    throw Error(literal, fmt::format("this string is longer than the limit of {} bytes",
                                     limits::literal_bytes));
  }
}

static std::string unescaped(Span token, bool is_lenient) {
  static constexpr std::string_view letters = "abefnrtv\\\"'?";
  static constexpr std::string_view meanings = "\a\b\x1b\f\n\r\t\v\\\"'?";
  std::string value;
  for (auto rest = token.text().substr(1, token.text().size() - 2); !rest.empty();) {
    const size_t plain = std::min(rest.find('\\'), rest.size());
    value += rest.substr(0, plain);
    if (plain == rest.size()) break;
    rest.remove_prefix(plain + 1);
    const auto begin = static_cast<uint32_t>(rest.data() - 1 - token.source->text.data());
    const char letter = rest[0];
    if (letter == 'x' || letter == '\n' || letters.find(letter) != std::string_view::npos)
      rest.remove_prefix(1);
    uint64_t code = 0;
    if (const size_t index = letters.find(letter); index != std::string_view::npos) {
      value += meanings[index];
    } else if (letter != '\n') {
      const auto error =
          letter == 'x' ? take_digits(rest, code, 16, 2) : take_digits(rest, code, 8, 3);
      if (error != std::errc() && is_lenient && letter != 'x') continue;
      if (error != std::errc() || code > 0xff) {
        throw Error(
            {token.source, begin, begin + 1}, "this backslash starts no known escape",
            R"(write `\\` for a backslash; the escapes are C's, such as \n, \033 and \x1b)");
      }
      value += static_cast<char>(code);
    }
  }
  check_length(token, value);
  return value;
}

std::string string_value(Span token) { return unescaped(token, false); }
std::string lenient_string_value(Span token) { return unescaped(token, true); }

BinaryOp binary_operator(std::string_view text) {
  return std::ranges::find(binary_spellings, text, &BinarySpelling::text)->op;
}

Error explain_invalid(Span token) {
  const std::string_view text = token.text();
  const auto among = [&](std::string_view characters) {
    return characters.find(text) != std::string_view::npos;
  };
  if (text.starts_with("/*"))
    return {{token.source, token.begin, token.begin + 2},
            "this comment is never closed",
            "end it with `*/`"};
  if (text.starts_with('"'))
    return {token, "this string is not closed on its line",
            R"(end it with `"`, and write `\n` for a new line)"};
  if (text == "'") return {token, "a string takes double quotes"};
  if (text == "$") return {token, "a name must follow `$`"};
  if (among("\u201c\u201d\u201e\u2018\u2019"))
    return {token, "this is a curly quote", "replace it with a straight one, `\"`"};
  if (among("\u00a0\u202f\u2007"))
    return {token, "this is a no-break space", "replace it with an ordinary space"};
  if (among("\u200b\u200c\u200d\u2060\ufeff"))
    return {token, "there is an invisible zero-width character here", "delete it"};
  if (among("\u2010\u2011\u2013\u2014\u2212"))
    return {token, "this is a typographic dash", "replace it with `-`"};
  return {token, "the character " + quote(text) + " can stand only in a string or a comment"};
}

std::string opening_comment(const Source& source) {
  const size_t count = source.line_starts.size();
  size_t index = source.text.starts_with("#!");
  while (index < count && line_at(source, index).empty()) ++index;
  std::string text;
  for (bool in_block = false; index < count; ++index) {
    const std::string_view line = line_at(source, index);
    if (in_block || (text.empty() && line.starts_with("/*"))) {
      const size_t end = line.find("*/");
      text += uncomment(line.substr(0, end), in_block ? "*" : "/*");
      if (end != std::string_view::npos) break;
      in_block = true;
    } else if ((line.starts_with("//") && !line.starts_with("///")) || line == "#" ||
               line.starts_with("# ")) {
      text += uncomment(line, line.substr(0, 1));
    } else {
      break;
    }
  }
  return std::string(trim(text));
}

std::string doc_comment(Span item) {
  const Source& source = *item.source;
  const size_t last = item.line() - 1;
  if (source.text.find_first_not_of(" \t", source.line_starts[last]) != item.begin) return "";
  size_t first = last;
  while (first > 0 && line_at(source, first - 1).starts_with("///")) --first;
  std::string text;
  while (first < last) text += uncomment(line_at(source, first++), "/");
  return std::string(trim(text));
}

std::string quote(std::string_view text) {
  size_t shown = std::min<size_t>({text.size(), text.find('\n'), 40});
  while (shown < text.size() && (text[shown] & 0xc0) == 0x80) ++shown;
  return fmt::format("`{}{}`", text.substr(0, shown), shown < text.size() ? "..." : "");
}

}  // namespace corescope::syntax
