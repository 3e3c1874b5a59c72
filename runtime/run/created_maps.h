// The BPF maps that all parts of a script share. They are created while the script is compiled.
#pragma once

#include <map>
#include <string>

#include "frontend/program/program.h"
#include "system/base/owned.h"

namespace corescope {

// The name of the section that stands for the shared memory in an object file.
constexpr const char* shared_memory_name = ".bss";

// Gives the maps of frontend/program/kernel_maps.h and the shared memory, by name. Throws Error.
std::map<std::string, Descriptor> create_maps(const Program& program);

}  // namespace corescope
