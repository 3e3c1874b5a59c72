// Guesses which probe a wrong name was meant to be.
//
// A running kernel knows all its events, so any other name is a mistake. A recording knows only
// those that were recorded, and a name that it lacks may be right: `sys_enter_readv` is one letter
// from `sys_enter_read`, and is another call. So a name counts as misspelt there only on evidence.
#pragma once

#include "frontend/probes/providers.h"

namespace corescope {

struct MisspeltProbe : MissingProbe {
  using MissingProbe::MissingProbe;
};

// "sched:sched_switch" for "sched_switch", and "syscalls:sys_enter_read" for "read".
std::optional<std::string> tracepoint_named(const std::string& name, Kernel& kernel);

// The help for a probe that is a single word, such as `sched_switch`.
std::string remedy_for_bare_name(const std::string& name, Kernel& kernel);

// These two are for a probe that a recording lacks. They throw MisspeltProbe, or do nothing.
// The first is for tracepoints, and the second for the events that scripts declare.
void refuse_misspelt_tracepoint(const std::string& probe, Kernel& recording);
void refuse_misspelt_event(const std::string& probe, const std::vector<std::string>& recorded);

}  // namespace corescope
