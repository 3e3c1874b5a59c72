// Checks the blocks of a script: each probe's for each of its hooks, and each global's first value.
#pragma once

#include "frontend/check/check.h"
#include "frontend/check/checker.h"
#include "frontend/check/hooks.h"

namespace corescope {

struct CheckedBlocks {
  std::vector<Trigger> triggers;  // those of stdlib/ first
  bool uses_target = false;       // some kernel probe of the script uses `target`
};

// Makes one round over the script, which fills `checker.program`. With `limits_probes`, each kernel
// probe starts by leaving unless it has fired in the target.
CheckedBlocks check_blocks(Checker& checker, Hooks& hooks, bool limits_probes);

}  // namespace corescope
