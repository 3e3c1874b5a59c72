// The output of --test: one line for each test, and under a test that failed, what it printed.
#pragma once

#include "runtime/run/observer.h"

namespace corescope {

// The run's exit status is 1 if a test failed.
Output test_report(const Program& program, Sink& sink, Renderer& renderer);

}  // namespace corescope
