// Reads whole files and folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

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

// Finds `path` as a process would whose root folder is `root`, such as "/proc/12/root". Neither an
// absolute symbolic link nor ".." leads out of that folder, as they would in `root + path`. An
// empty `root` is our own. The result is an O_PATH descriptor, so nothing has been opened that
// could block or act. If there is no such file, it is empty and errno is set. `flags` may be
// O_NOFOLLOW.
Descriptor find_in_root(const std::string& root, const std::string& path, int flags = 0);
// A path that leads to the descriptor's file while it is open, for us and for children that we
// fork.
std::string path_through(const Descriptor& file);

struct OutOfDescriptors : Error {
  using Error::Error;
};

// Call this after `action`, such as "read /proc/kallsyms", has failed. If errno says that the
// descriptors have run out, it throws an OutOfDescriptors that names the limit.
void throw_if_out_of_descriptors(const std::string& action);

}  // namespace corescope
