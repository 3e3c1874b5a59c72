#pragma once

#include "frontend/syntax/tokens.h"

namespace corescope::stap {

// Like syntax::scan_next, with SystemTap's own tokens tried first.
syntax::Token scan_next(const Source& source, uint32_t at);

}  // namespace corescope::stap
