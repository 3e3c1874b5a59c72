// Tells the user when the processes of -p do work that the run does not see.
#pragma once

#include <memory>

#include "runtime/run/observer.h"

namespace corescope {

// A server such as nginx has a master process that only sleeps, while its children do the work. So
// this notes, at the start or at the end of a live run, that the target has children which are no
// part of it. It also warns of a 32-bit target, whose calls the `syscalls` tracepoints leave out.
std::unique_ptr<Observer> target_notes();

}  // namespace corescope
