// A fast path for the uprobe on a function's entry. A probe costs four times as much on an
// instruction that the kernel runs in a single step as on one that it emulates. So the probe moves
// forward to one of those, if its blocks cannot tell the difference.
#pragma once

#include <map>

#include "frontend/program/program.h"

namespace corescope {

// `handlers` has the indexes of those that each hook runs, by the hook's index.
void move_to_quick_instructions(Program& program,
                                const std::multimap<uint32_t, uint32_t>& handlers);

}  // namespace corescope
