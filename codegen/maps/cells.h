// Emits the code that updates an aggregation's cells, which frontend/types/aggregation.h defines.
#pragma once

#include "codegen/frame.h"
#include "frontend/types/aggregation.h"

namespace corescope {

// The result is 0, unless Aggregation::is_given_time says otherwise.
Reg update_cells(Frame& frame, const Map& map, Reg cells, Reg value, Reg site);

// Starts the time in each state of a dwell from zero, and keeps the current state.
void restart_dwell(Frame& frame, const Aggregation& dwell, Reg cells, Reg site);

// The index of the highest bit that is set, or 0 if there is none.
Reg floor_log2(Reg value);

}  // namespace corescope
