#include "system/base/regex.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// The C library knows `\w` and `\s`, but would take `\d` for the letter d.
std::string with_digit_classes(const std::string& pattern) {
  std::string result;
  size_t bracket = std::string::npos;  // where the open bracket expression starts
  for (size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view rest = std::string_view(pattern).substr(i);
    const bool in_bracket = bracket != std::string::npos;
    size_t length = 1;
    if (rest.starts_with("\\d") || (rest.starts_with("\\D") && !in_bracket)) {
      result += in_bracket ? "0-9" : rest[1] == 'd' ? "[0-9]" : "[^0-9]";
      ++i;
      continue;
    }
    if (!in_bracket && rest[0] == '\\') {
      length = 2;
    } else if (!in_bracket && rest[0] == '[') {
      bracket = i + (rest.starts_with("[^") ? 1 : 0);
    } else if (in_bracket && rest.starts_with("[:")) {
      length = std::min(rest.find(":]"), rest.size()) + 2;
    } else if (in_bracket && rest[0] == ']' && i > bracket + 1) {
      bracket = std::string::npos;
    }
    result += rest.substr(0, length);
    i += length - 1;
  }
  return result;
}

// The C library writes each repetition out, so `(a{1000}){1000}` would become a million items and
// take minutes. This estimates that number, and stops counting once it is past `limit`.
uint64_t written_out_size(const std::string& pattern, uint64_t limit) {
  std::vector<uint64_t> group_starts;
  uint64_t total = 0;
  uint64_t last_item = 0;
  for (size_t i = 0; i < pattern.size() && total <= limit; ++i) {
    uint64_t copies = pattern[i] == '+' ? 2 : 1;
    if (pattern[i] == '{') {
      for (uint64_t bound = 0; i + 1 < pattern.size() && pattern[++i] != '}';) {
        const bool is_digit = pattern[i] >= '0' && pattern[i] <= '9';
        bound = is_digit ? std::min(bound * 10 + (pattern[i] - '0'), limit) : 0;
        copies = std::max(copies, bound);
      }
    } else if (pattern[i] == ')' && !group_starts.empty()) {
      last_item = total - group_starts.back();
      group_starts.pop_back();
    } else if (std::string_view("+*?").find(pattern[i]) == std::string_view::npos) {
      if (pattern[i] == '(') group_starts.push_back(total);
      if (pattern[i] == '\\') ++i;
      last_item = 1;
      ++total;
    }
    total += last_item * (copies - 1);
    last_item *= copies;
  }
  return total;
}

std::string text_of(const std::string& text, const regmatch_t& group) {
  return group.rm_so < 0 ? "" : text.substr(group.rm_so, group.rm_eo - group.rm_so);
}

}  // namespace

Regex::Regex(const std::string& pattern) {
  constexpr uint64_t most_items = 2048;
  if (written_out_size(pattern, most_items) > most_items) {
    throw Error(fmt::format("with its repetitions written out, this regular expression passes the "
                            "limit of {} items",
                            most_items),
                "use `*` in place of a large count");
  }
  const int status = regcomp(&compiled_, with_digit_classes(pattern).c_str(), REG_EXTENDED);
  if (status == 0) return;
  std::array<char, 128> cause{};
  regerror(status, &compiled_, cause.data(), cause.size());
  throw Error(fmt::format("this is no regular expression: {}", cause.data()),
              "the syntax is that of `grep -E`");
}

// Empty if there is no match.
std::vector<regmatch_t> Regex::match_from(const std::string& text, size_t start) const {
  std::vector<regmatch_t> found(groups() + 1);
  found[0] = {static_cast<regoff_t>(start), static_cast<regoff_t>(text.size())};
  if (regexec(&compiled_, text.c_str(), found.size(), found.data(), REG_STARTEND) != 0) return {};
  return found;
}

std::optional<std::vector<std::string>> Regex::search(const std::string& text) const {
  std::vector<std::string> texts;
  for (const regmatch_t& group : match_from(text, 0)) texts.push_back(text_of(text, group));
  if (texts.empty()) return std::nullopt;
  return texts;
}

std::string Regex::replace(const std::string& text, const std::string& replacement) const {
  std::string result;
  size_t copied = 0;
  // After an empty match the search moves on by a byte, or it would find that match for ever.
  for (size_t start = 0; start <= text.size();) {
    const std::vector<regmatch_t> found = match_from(text, start);
    if (found.empty()) break;
    const auto [begin, end] = std::pair<size_t, size_t>(found[0].rm_so, found[0].rm_eo);
    start = std::max(end, begin + 1);
    if (begin == end && begin == copied && begin != 0) continue;  // it touches the last match
    result += text.substr(copied, begin - copied);
    copied = end;
    for (size_t i = 0; i < replacement.size(); ++i) {
      const bool is_escape = replacement[i] == '\\' && i + 1 < replacement.size();
      const char letter = replacement[is_escape ? ++i : i];
      if (!is_escape || letter < '0' || letter > '9') {
        result += letter;
      } else if (const size_t group = letter - '0'; group < found.size()) {
        result += text_of(text, found[group]);
      }
    }
  }
  return result + text.substr(copied);
}

}  // namespace corescope
