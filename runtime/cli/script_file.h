// Finds and reads scripts: a path, `-` for the standard input, or the name of a shipped tool.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/base/source.h"

namespace corescope {

// Gives the path of the script that `name` stands for, or nothing if there is no such script.
std::optional<std::string> find_script(const std::string& name);
// Finds the script in the same way, and reads it. Throws Error if it cannot.
const Source& read_script(const std::string& name);

// The file names of the shipped tools, sorted, and the path of one.
std::vector<std::string> shipped_tools();
std::string tool_path(const std::string& name);

}  // namespace corescope
