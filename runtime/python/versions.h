// Tells a CPython executable or libpython from other files, and finds the layout of its structs.
#pragma once

#include <optional>

#include "runtime/python/layout.h"
#include "system/binaries/elf_file.h"

namespace corescope {

// Nothing if the file holds no CPython. Throws Error if it holds one of an unknown version.
std::optional<PythonLayout> python_layout(const ElfFile& file);

}  // namespace corescope
