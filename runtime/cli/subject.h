// Says in a few words what a run traces, for the title of a picture.
#pragma once

#include <string>

#include "runtime/cli/command_line.h"

namespace corescope {

// Such as "profile.cs on redis-server (pid 812)", or "runqlat.cs on busy.rec". It is not escaped.
std::string subject_of(const CommandLine& line);

}  // namespace corescope
