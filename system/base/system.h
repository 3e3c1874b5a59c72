// Small services of the operating system that several stages use.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

// Nothing, with errno set, if the file cannot be read.
std::optional<std::string> read_file(const std::string& path);

// The sorted names in a folder, without "." and "..". Empty if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

std::vector<std::string> split(std::string_view text, char separator);
bool glob_match(const std::string& pattern, const std::string& text);
bool has_wildcard(std::string_view pattern);

// For what no call can tell of the running kernel.
bool is_linux_at_least(int major, int minor);

// `relative` under the prefix that this program runs from: the build folder or the installation.
std::string installed_path(std::string_view relative);

// Loads lib/corescope/`module`.so and gives one of its CORESCOPE_EXPORT functions. Throws Error.
void* load_module(std::string_view module, const char* function);
#define CORESCOPE_EXPORT extern "C" __attribute__((visibility("default")))

// Runs `work` in a forked child and gives its result, so that what it loads and allocates never
// enters this process. An Error in the child is thrown again here, and so is a crash.
std::string run_in_child(std::string_view name, const std::function<std::string()>& work);

}  // namespace corescope
