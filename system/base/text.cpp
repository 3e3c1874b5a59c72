#include "system/base/text.h"

#include <fnmatch.h>

#include <algorithm>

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

bool glob_match(const std::string& pattern, const std::string& text) {
  const std::string_view group = first_alternatives(pattern);
  if (group.empty()) return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  for (size_t start = 1, end = 0; start < group.size(); start = end + 1) {
    end = group.find_first_of(",}", start);
    const std::string_view word = group.substr(start, end - start);
    // This spares most texts the copy below.
    if (!has_wildcard(word) && text.find(word) == std::string::npos) continue;
    std::string choice = pattern;
    if (glob_match(choice.replace(group.data() - pattern.data(), group.size(), word), text)) {
      return true;
    }
  }
  return false;
}

bool has_wildcard(std::string_view pattern) {
  return pattern.find_first_of("*?[") != std::string_view::npos ||
         !first_alternatives(pattern).empty();
}

}  // namespace corescope
