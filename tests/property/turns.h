// Runs a script whose kernel probes and user-space blocks take turns, so that its output is the
// same in every run. The same script can run with no kernel probe at all. The evaluator then keeps
// every map in a plain table, and its output is the answer that the real run must give.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tests/harness/process.h"

namespace corescope::test {

enum class ProbeSide { kernel, evaluator };

// In `script`, PROBE, SIGNAL and INTERVAL stand for the head of a block, and THREAD for the id of
// the thread that fires PROBE. `turns` has the first letter of each head that is to fire, in order,
// and
// `@turn` counts them from 1. Nothing outside can fire an interval, so it may have only one turn,
// which starts by itself and must follow a signal's. The script is written to `path`.
Result run_in_turns(std::string script, ProbeSide side, std::string_view turns,
                    const std::string& path, const std::vector<std::string>& flags = {});

// The number in this environment variable, which chooses a longer run than CI's.
uint64_t setting(const char* name, uint64_t otherwise);

}  // namespace corescope::test
