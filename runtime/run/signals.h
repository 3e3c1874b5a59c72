// The signals of a run. INT, TERM, HUP and QUIT ask it to end. After a second request, the run has
// two more seconds to print its results, and is then ended even if its reader has stalled.
#pragma once

#include <cstdint>

#include "frontend/program/program.h"

namespace corescope::signals {

// Installs the handlers, also for the signals that the program has probes for. It gives a
// descriptor that every such signal wakes.
int catch_all(const Program& program);

// Gives the time of the latest request to end, on CLOCK_BOOTTIME, or 0 if there has been none.
uint64_t end_requested_at();

// Takes one pending signal that a probe is waiting for. It gives 0 if there is none.
int take();

}  // namespace corescope::signals
