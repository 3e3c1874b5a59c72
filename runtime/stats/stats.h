// --stats: how often each probe fired, how often its predicate held, and what it cost. This is all
// that the rest of corescope sees of this folder.
#pragma once

#include <functional>
#include <memory>

#include "frontend/interposer/interposer.h"
#include "runtime/run/observer.h"

namespace corescope {

struct Stats {
  Interposer* interposer;      // for the check of the script; it lives as long as `make_observer`
  const Extension* extension;  // for its lowering
  std::function<std::unique_ptr<Observer>()> make_observer;
};

// `inner` is the interposer that the run would have had without --stats, or null.
Stats make_stats(Interposer* inner);

// For a run without --stats: suggests the flag if the script has printed nothing.
std::unique_ptr<Observer> stats_suggestion();

}  // namespace corescope
