// The first chunk of a recording, which describes the machine, the run and the events.
#pragma once

#include <string>

#include "runtime/recordings/contents.h"
#include "runtime/run/runner.h"

namespace corescope {

// The entries for what the taps have found out, and for the machine and the target of `run`.
std::string describe_run(Runner& run, const recording::Contents& contents);

}  // namespace corescope
