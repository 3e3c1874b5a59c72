// Warns where the compiler has made a function's code run more or less often than the function is
// called. No probe can undo that, since the calls leave no other trace.
#pragma once

#include <vector>

#include "frontend/probes/user/user_places.h"

namespace corescope {

// Of inlined copies, and of a loop that starts at the entry.
void warn_of_miscounted_calls(const MachineCode& code, const std::vector<UserPlace>& places,
                              bool is_return);

// Of functions with equal code, of which the compiler or the linker has kept one copy.
void warn_of_merged_functions(const MachineCode& code, const std::vector<UserPlace>& places);

}  // namespace corescope
