// The first step of make_entries.
#pragma once

#include "frontend/check/check.h"

namespace corescope {

// Gives hooks whose handlers came out equal one handler, and drops the handlers that no hook runs.
void share_equal_handlers(CheckedScript& script);

}  // namespace corescope
