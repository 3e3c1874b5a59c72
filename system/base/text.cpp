#include "system/base/text.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// The first `{a,b}` of a pattern, or "". Other braces are literal, as in C++'s `{lambda(int)#1}`.
std::string_view first_alternatives(std::string_view pattern) {
  const auto is_inside = [](unsigned char one) {
    return isalnum(one) != 0 || std::string_view("_,.*?").find(one) != std::string_view::npos;
  };
  for (size_t open = 0; (open = pattern.find('{', open)) != std::string_view::npos; open++) {
    const std::string_view rest = pattern.substr(open);
    const size_t close = std::find_if_not(rest.begin() + 1, rest.end(), is_inside) - rest.begin();
    if (rest.substr(close).starts_with('}') && rest.find(',') < close) {
      return rest.substr(0, close + 1);
    }
  }
  return {};
}

// A pattern without its braces: `{a,b*}c` is the name `ac` and the wild pattern `b*c`.
struct Expansion {
  std::optional<std::string> pattern;
  std::unordered_set<std::string> names;
  std::vector<std::string> wild;

  // `choices` is how many the braces that are already gone have given.
  void add(const std::string& choice, size_t choices = 1) {
    constexpr size_t most_choices = 10000;
    if (choices > most_choices) {
      throw Error(fmt::format("the braces of a pattern give more than {} choices", most_choices),
                  "use `*` in place of some");
    }
    const std::string_view group = first_alternatives(choice);
    if (!group.empty()) {
      const std::vector<std::string> words = split(group.substr(1, group.size() - 2), ',');
      for (const std::string& word : words) {
        add(std::string(choice).replace(group.data() - choice.data(), group.size(), word),
            choices * words.size());
      }
    } else if (choice.find_first_of("*?[\\") != std::string::npos) {
      wild.push_back(choice);
    } else {
      names.insert(choice);
    }
  }
};

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

// Callers try one pattern on thousands of names, so the last one with braces is kept expanded.
bool glob_match(const std::string& pattern, const std::string& text) {
  if (pattern.find('{') == std::string::npos) return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  thread_local Expansion last;
  if (last.pattern != pattern) {
    Expansion fresh{pattern};
    fresh.add(pattern);
    last = std::move(fresh);
  }
  return last.names.contains(text) || std::ranges::any_of(last.wild, [&](const std::string& one) {
           return fnmatch(one.c_str(), text.c_str(), 0) == 0;
         });
}

bool has_wildcard(std::string_view pattern) {
  return pattern.find_first_of("*?[") != std::string_view::npos ||
         !first_alternatives(pattern).empty();
}

}  // namespace corescope
