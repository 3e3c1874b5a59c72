// Reading aggregations. Their numbers are plain arithmetic on their cells, which is built here, so
// neither back end needs to know how. For example, an avg() reads as `count ? total / count : 0`.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

// The number that count(), sum() and their like read as. Any other state is given back as it is.
Node aggregation_number(Checker& checker, Node state);
// `@m.count`
Node aggregation_field(Checker& checker, Node state, const std::string& name, Span span);
// `@m[key][Running]`, of a dwell.
Node time_in_state(Checker& checker, Node dwell, Node state);
// The number that a dwell's cell has for a value of its enum: 1 for the first, 0 for none of them.
Node state_number(Checker& checker, Node state);

}  // namespace corescope
