// Large libraries, such as LLVM and Clang, are linked into modules that are loaded only by the runs
// that need them. This finds and loads those modules.
#pragma once

#include <string>
#include <string_view>

namespace corescope {

// `relative` under the prefix that this program runs from: the build folder or the installation.
std::string installed_path(std::string_view relative);

// Loads lib/corescope/`module`.so and gives one of its CORESCOPE_EXPORT functions. Throws Error.
void* load_module(std::string_view module, const char* function);
#define CORESCOPE_EXPORT extern "C" __attribute__((visibility("default")))

}  // namespace corescope
