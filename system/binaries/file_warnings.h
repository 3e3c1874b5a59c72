// Warnings about the files of traced programs, such as a debug file from another build. The same
// file may be read while probes are listed, while a script is checked and while a stack is printed,
// so these warnings belong to no stage and go straight to stderr.
#pragma once

#include <string>

namespace corescope {

// Prints each message only once in a run.
void warn_about_file(const std::string& message, const std::string& help = "");

// For --no-warnings.
void silence_file_warnings();

}  // namespace corescope
