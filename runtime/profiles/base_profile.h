// The earlier profile that --base compares with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/profiles/stack_printer.h"

namespace corescope {

struct BaseProfile {
  struct Stack {
    std::vector<std::string> frames;  // from the root to the leaf; escaped
    double weight;
  };

  std::string name;  // of its file; escaped
  std::vector<Stack> stacks;
};

// Reads lines such as `main;parse;read 42`. Throws Error for any other line, or if there is none.
BaseProfile read_folded_profile(const std::string& path, std::string_view text);

struct Weights {
  uint64_t now = 0;
  double before = 0;  // in the base, scaled so that both profiles have the same total
};
using Comparison = std::map<Path, Weights>;

// Pairs the stacks of both profiles by the names of their frames.
Comparison compare_profiles(const Profile& profile, const BaseProfile& base);

}  // namespace corescope
