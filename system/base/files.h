// Reads whole files and folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/base/diagnostics.h"

namespace corescope {

// Nothing, with errno set, if the file cannot be read. Running out of descriptors throws,
// since a caller would take it for a file that is missing.
std::optional<std::string> read_file(const std::string& path);
// Reads from an open descriptor until its end. Nothing, with errno set, if a read fails.
std::optional<std::string> read_all(int descriptor);
// The first line of a file in /proc or /sys, without its newline. Empty if it cannot be read.
std::string read_line(const std::string& path);

// The sorted names in a folder, without "." and "..". Empty if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

struct OutOfDescriptors : Error {
  using Error::Error;
};

// Call this after `action`, such as "read /proc/kallsyms", has failed. If errno says that the
// descriptors have run out, it throws an OutOfDescriptors that names the limit.
void throw_if_out_of_descriptors(const std::string& action);

}  // namespace corescope
