// POSIX's extended regular expressions, as `grep -E` has them, with `\d` and `\D` added.
#pragma once

#include <regex.h>

#include <optional>
#include <string>
#include <vector>

namespace corescope {

class Regex {
 public:
  explicit Regex(const std::string& pattern);  // throws Error
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex() { regfree(&compiled_); }

  size_t groups() const { return compiled_.re_nsub; }

  // The text of the first match, and then that of each group in it. Nothing if there is no match.
  std::optional<std::vector<std::string>> search(const std::string& text) const;

  // Replaces every match. In the replacement, `\1` to `\9` stand for groups and `\0` for the match.
  std::string replace(const std::string& text, const std::string& replacement) const;

 private:
  std::vector<regmatch_t> match_from(const std::string& text, size_t start) const;

  regex_t compiled_{};
};

}  // namespace corescope
