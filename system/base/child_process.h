// Runs a piece of work in a forked copy of this process.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "system/base/diagnostics.h"

namespace corescope {

// The child could not be started at all, so its work is not to blame.
struct CannotFork : Error {
  using Error::Error;
};

// Runs `work` in a forked child and gives its result, so that what it loads and allocates never
// enters this process. An Error in the child is thrown again here, and so is a crash. `name` is
// what a message calls the child, such as "Clang".
std::string run_in_child(std::string_view name, const std::function<std::string()>& work);

}  // namespace corescope
