// Splits text, and matches it against shell patterns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace corescope {

// Empty parts are kept: "a::b" split at ':' gives "a", "" and "b".
std::vector<std::string> split(std::string_view text, char separator);

// `pattern` may have `*`, `?`, `[...]` and `{word,word}`, as in the shell.
bool glob_match(const std::string& pattern, const std::string& text);
bool has_wildcard(std::string_view pattern);

}  // namespace corescope
