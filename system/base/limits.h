// The limits on a script's text and on the messages about it.
#pragma once

#include <cstddef>

namespace corescope::limits {

constexpr size_t script_bytes = size_t{4} << 20;
constexpr size_t errors_shown = 20;

}  // namespace corescope::limits
