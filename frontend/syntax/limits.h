// The fixed limits of a script. Those that a script can change are in Settings.
#pragma once

#include <cstddef>

#include "system/base/limits.h"

namespace corescope::limits {

constexpr size_t literal_bytes = size_t{64} << 10;
constexpr size_t nesting = 256;        // of brackets and blocks
constexpr size_t tree_depth = 1024;    // of the syntax tree: chains of operators and of `else if`
constexpr size_t inline_depth = 64;    // of calls inside calls
constexpr size_t operations = 500000;  // in a whole program, after inlining and unrolling
constexpr size_t unrolled = 10000;
constexpr size_t value_bytes = size_t{256} << 10;
constexpr size_t usual_map_keys = 131072;  // unless the script sets max_map_keys
constexpr size_t map_keys = size_t{1} << 27;
constexpr size_t buckets = 16384;
constexpr size_t dwell_states = 255;
constexpr size_t stack_frames = 127;

}  // namespace corescope::limits
