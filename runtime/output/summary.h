// Aggregations as text: a number, or a chart of whole lines.
#pragma once

#include <string>

#include "frontend/types/aggregation.h"

namespace corescope {

bool is_chart(const Aggregation& aggregation);

// The buckets of a histogram to show, as a half-open range. With none, they go from its first
// bucket that is not empty to its last.
using BucketRange = std::optional<std::pair<uint32_t, uint32_t>>;

// Such as "[4K, 8K)".
std::string bucket_label(const Aggregation& histogram, uint32_t bucket);

// Appends an aggregation as `print` shows it. `divisor` scales its numbers; in a histogram it
// scales the counts.
void append_summary(std::string& out, const Aggregation& aggregation, const Words& cells,
                    uint64_t divisor = 0, BucketRange buckets = {});

// One field of an aggregation in the shape `stats`. `divisor` scales every field but a count.
std::string field_text(const Aggregation& aggregation, const AggregationField& field,
                       const Words& cells, uint64_t divisor);

// Divides a number by the divisor of `print`. A divisor of 0 means none, and leaves the number as
// it is.
__int128 divided(__int128 number, uint64_t divisor);

// Gives the time of day of a point in a time series, with as many digits as the series' interval
// needs.
std::string series_time(const Aggregation& series, uint64_t nanoseconds);

}  // namespace corescope
