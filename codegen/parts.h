// Deals a script's BPF programs out to its parts. Each part is compiled by a process of its own, and
// they all arrive at the same deal.
#pragma once

#include <vector>

#include "frontend/program/compiler.h"

namespace corescope {

// For each of the program's kernel entries and then each of its services, whether `part` has it.
std::vector<bool> programs_in_part(const Program& program, ObjectPart part);

}  // namespace corescope
