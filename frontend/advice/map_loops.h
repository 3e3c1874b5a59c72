#pragma once

#include "frontend/program/program.h"
#include "system/base/diagnostics.h"

namespace corescope {

// Warns of each loop in a kernel probe whose body could change which entries the loop sees.
void check_map_loops(const Program& program, Diagnostics& diagnostics);

}  // namespace corescope
