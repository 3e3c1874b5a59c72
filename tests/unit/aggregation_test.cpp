#include "frontend/types/aggregation.h"

#include <gtest/gtest.h>

namespace corescope {
namespace {

// Each bucket starts where the last one ended, and holds the values at both of its ends.
void expect_buckets_to_tile(const Aggregation& histogram) {
  __int128 smallest = histogram.is_signed ? INT64_MIN : 0;
  __int128 largest = histogram.is_signed ? __int128{INT64_MAX} : __int128{UINT64_MAX};
  __int128 next = INT64_MIN;
  for (uint32_t i = 0; i < histogram.bucket_count(); ++i) {
    Bucket bounds = histogram.bounds(i);
    ASSERT_TRUE(bounds.low.value_or(INT64_MIN) == next) << "bucket " << i;
    __int128 first = std::max(next, smallest);
    next = bounds.high.value_or(largest + 1);
    if (first > largest || first >= next) continue;
    ASSERT_EQ(histogram.bucket(first), i);
    ASSERT_EQ(histogram.bucket(std::min(next - 1, largest)), i);
  }
  EXPECT_TRUE(next > largest);
}

TEST(Aggregation, BucketsTileTheIntegers) {
  for (bool is_signed : {false, true}) {
    for (uint32_t bits = 0; bits <= 5; ++bits) {
      expect_buckets_to_tile({.function = Aggregator::hist, .is_signed = is_signed, .bits = bits});
    }
    Aggregation linear{.function = Aggregator::lhist, .is_signed = is_signed};
    for (auto [low, high, step] : {std::tuple<int64_t, int64_t, int64_t>{-10, 10, 3},
                                   {5, 6, 100},
                                   {INT64_MIN + 1, INT64_MAX, INT64_MAX / 3}}) {
      std::tie(linear.low, linear.high, linear.step) = std::tie(low, high, step);
      expect_buckets_to_tile(linear);
    }
  }
}

TEST(Aggregation, AnEmptySideDoesNotSpoilAnExtreme) {
  for (Aggregator function : {Aggregator::min, Aggregator::max}) {
    for (int64_t value : {INT64_MIN, int64_t{-5}, int64_t{5}, INT64_MAX}) {
      Aggregation extreme{.function = function};
      Words one(extreme.words());
      Words all(extreme.words());
      extreme.update(one, value, 0);
      extreme.merge(all, one);
      extreme.merge(all, Words(extreme.words()));
      EXPECT_EQ(static_cast<int64_t>(extreme.number(all)), value);
    }
  }
}

TEST(Aggregation, ASeriesKeepsOnlyItsLastIntervals) {
  Aggregation series{
      .function = Aggregator::tseries, .step = 10, .steps = 3, .series_cell = CellKind::total};
  Words first(series.words());
  Words second(series.words());
  series.update(first, 100, 5);   // too old, though nothing takes its slot
  series.update(first, 200, 15);  // its slot is taken over
  series.update(first, 1, 25);
  series.update(second, 2, 29);
  series.update(second, 7, 41);
  series.merge(first, second);
  std::vector<SeriesPoint> points = series.series(first);
  ASSERT_EQ(points.size(), 2U);
  EXPECT_EQ(points[0].time, 20U);
  EXPECT_EQ(static_cast<int64_t>(points[0].value), 3);
  EXPECT_EQ(points[1].time, 40U);
  EXPECT_EQ(static_cast<int64_t>(points[1].value), 7);
}

}  // namespace
}  // namespace corescope
