// What a script can ask about a histogram.
#pragma once

#include "frontend/types/aggregation.h"
#include "frontend/types/value.h"

namespace corescope {

struct Percentile {
  uint64_t value = 0;
  bool is_outside = false;  // of the histogram's range, so `value` is only that range's end
};

// Estimates a percentile from a histogram. It finds the bucket that holds the sample of the wanted
// rank, and assumes that the bucket's samples are spread evenly. For example, the second of four
// samples in [8, 16) is estimated as 11.
Percentile percentile(const Aggregation& histogram, const Words& cells, double percent);

// The result of Builtin::buckets.
Value bucket_list(const Aggregation& histogram, const Words& cells);

}  // namespace corescope
