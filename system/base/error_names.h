// The names and meanings of error numbers, with those that the kernel keeps to itself.
#pragma once

#include <string_view>

namespace corescope {

constexpr int highest_named_error = 531;

// Such as "ENOENT" and "No such file or directory". Both are "Unknown error" if there is none.
std::string_view error_name(int number);
std::string_view error_meaning(int number);

}  // namespace corescope
