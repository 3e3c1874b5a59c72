// The files that a program will map when it starts, as far as that can be told beforehand.
#pragma once

#include <string>
#include <vector>

namespace corescope {

// The path itself, the dynamic loader or a script's interpreter, and the libraries that those need
// in turn. This is for reading ahead, so whatever cannot be found or read is left out.
std::vector<std::string> files_needed_by(const std::string& path);

}  // namespace corescope
