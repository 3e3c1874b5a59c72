// Checks the blocks of a script: each probe's for each of its hooks, and each global's first value.
#pragma once

#include <set>

#include "frontend/check/check.h"
#include "frontend/check/checker.h"
#include "frontend/check/hooks.h"

namespace corescope {

// -p limits every kernel probe of a script to the target, unless one of them does its own matching.
// For this rule, each imported file's blocks that serve events count as a script of their own.
using LimitedFiles = std::set<const Ast*>;

struct CheckedBlocks {
  std::vector<Trigger> triggers;  // those of stdlib/ first
  LimitedFiles to_limit;          // they have kernel probes, and none of those uses `target`
};

// Makes one round over the script, which fills `checker.program`. Each kernel probe of the
// `limited` files starts by leaving unless it has fired in the target.
CheckedBlocks check_blocks(Checker& checker, Hooks& hooks, const LimitedFiles& limited);

// Checks one block, for the hook or the event of `firing`.
Node check_handler(Checker& checker, const ast::Probe& probe, Firing& firing,
                   bool is_limited = false);

}  // namespace corescope
