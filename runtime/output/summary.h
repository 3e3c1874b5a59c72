// Aggregations as text: a number, or a chart of whole lines.
#pragma once

#include <string>

#include "frontend/types/aggregation.h"

namespace corescope {

bool is_chart(const Aggregation& aggregation);

// `divisor` scales the numbers; in a histogram, the counts.
void append_summary(std::string& out, const Aggregation& aggregation, const Words& cells,
                    uint64_t divisor = 0);

// One field of an aggregation in the shape `stats`. `divisor` scales every field but a count.
std::string field_text(const Aggregation& aggregation, const AggregationField& field,
                       const Words& cells, uint64_t divisor);

// `bits` itself if `divisor` is 0.
uint64_t divided(uint64_t bits, bool is_signed, uint64_t divisor);

// The time of day, as finely as the intervals of the series need it.
std::string series_time(const Aggregation& series, uint64_t nanoseconds);

}  // namespace corescope
