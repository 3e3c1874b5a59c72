// Decides which files the name of a program or a library means, for every probe on user code. With
// a target, they are the ones that the target has mapped, or else those that its own dynamic loader
// would load, under its own root folder.
#pragma once

#include <sys/stat.h>

#include "frontend/probes/provider.h"
#include "system/binaries/file_view.h"

namespace corescope {

// `text` is a path, which may have wildcards; a program on PATH; a library's short name; or `*` for
// all that the target, or else any process, has mapped. Never empty: throws MissingProbe.
std::vector<Binary> find_binaries(const std::string& text, const Target& target);

// The files in which the loader may look up a symbol for the binary at `path`: the binary, the
// libraries that it needs, and all else that the target has loaded or will load as it starts.
std::vector<Binary> binaries_loaded_with(const std::string& path, const Target& target);

// Whether a name such as "libssl", "ssl" or "libssl.so.3" fits the file at `path`.
bool is_named(const std::string& path, const std::string& name);

// The run checks that the answers of the functions above stay true, so they are kept.
struct FoundBinary {
  Binary binary;
  std::string text;      // by which the script named it; empty if only another binary calls it
  struct stat status{};  // from before the file was read
};
// Null if no answer had that path.
const FoundBinary* how_found(const std::string& path);

// The value of an assembler's operand when a uprobe fires: a register, a constant or memory.
Node operand_value(const Hook& hook, const std::string& operand, const Type& type);

}  // namespace corescope
