// Aggregations, such as count() and hist().
//
// The state of an aggregation is a few *cells*, each made of 64-bit words that start at zero. One
// row of the table in aggregation.cpp says which cells an aggregation has and how they are read.
// For example, avg() has a `count` cell and a `total` cell, its number is the statistic `average`,
// and it is printed in the shape `number`.
//
// The back ends implement the kinds of cell, and the printers the shapes. None of them names an
// aggregation, so a new one needs only an Aggregator, its row, and the function that scripts call.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/types/value.h"

namespace corescope {

struct Enumeration;
struct Type;

enum class Aggregator { count, sum, min, max, avg, stats, hist, lhist, tseries, dwell };

// What an update with `value` does to a cell.
enum class CellKind {
  count,  // adds 1
  // Adds the value to its first word. The second counts how often the first has wrapped around, up
  // less down, so the total is first + second * 2^64. Most updates never touch the second.
  total,
  // Both keep the unsigned maximum of value ^ Aggregation::order_mask(kind). The mask turns the
  // wanted order into the unsigned one, so that a fresh cell of zero loses to every value.
  minimum,
  maximum,
  // Both have a word for each bucket, and add 1 to the word Aggregation::bucket(value).
  log_buckets,
  linear_buckets,
  // A ring of `steps` bins, one for each interval of `step` nanoseconds. A bin has four words: the
  // interval's number plus one, a count, and two for the values combined as `series_cell` says
  // (where `count` means "keep the last"). A newer interval takes over the bin of an older one.
  series,
  // The value is the new state: 0 for "stopped", and n + 1 for the n-th value of the enum.
  //
  //   word 0       the time of the last change << 8 | the state; exchanged atomically
  //   word 1 + s   the time spent in state s. These add up to the time in word 0, which is how a
  //                reader recognises a copy that was taken in the middle of an update
  //   last word    when a probe first wrote the key, which tells a key that was deleted and has
  //                come back from the earlier one
  dwell,
};

constexpr uint32_t series_bin_words = 4;

struct Cell {
  CellKind kind;
  uint32_t word;  // the index of its first word
  uint32_t words;
};

// One number that can be worked out from the cells.
enum class Statistic {
  count,
  total,
  minimum,  // 0 if there was no value, as are the next two
  maximum,
  average,       // rounded toward zero
  bucket_total,  // the values in all buckets of a histogram
  newest,        // the value of the latest interval of a series
  state_time,    // the time in all states of a dwell
  state,         // the current state of a dwell, numbered as its cell numbers them
};

// How an aggregation is printed, in every format.
enum class AggregationShape {
  number,  // its one number; a script can also use it as an integer
  stats,   // its fields
  histogram,
  series,
  states,
};

// What a script reads as `@m.name`.
struct AggregationField {
  std::string_view name;
  Statistic statistic;
};

struct AggregationRow {
  Aggregator id;
  std::string_view name;
  std::vector<CellKind> cells;
  Statistic number;  // what maps are sorted by
  AggregationShape shape;
  std::string_view json_type;  // the "type" of the JSON record that prints such a map
  std::vector<AggregationField> fields;
};

// A half-open range. A missing bound is infinite.
struct Bucket {
  std::optional<__int128> low;
  std::optional<__int128> high;
};

struct SeriesPoint {
  uint64_t time;  // `nsecs` at the start of its interval
  __int128 value;
};

// An aggregation together with its constant arguments.
struct Aggregation {
  Aggregator function = Aggregator::count;
  bool is_signed = true;  // whether the values are
  // Some values are meant to lower the total although their type is uint64, as in `sum(-$size)`.
  bool may_fall = false;
  uint32_t bits = 0;          // log_buckets: each power of two has 2^bits buckets
  int64_t low = 0, high = 0;  // linear_buckets: the range
  int64_t step = 0;           // linear_buckets: a bucket's width; series: an interval's nanoseconds
  uint32_t steps = 0;         // series: how many intervals are kept
  CellKind series_cell = CellKind::count;
  bool series_average = false;                // series: a total is shown divided by its count
  std::shared_ptr<const Enumeration> states;  // dwell
  // dwell: an update's value is the whole new word 0, so it brings its own time. In the kernel, the
  // update then gives the word that it replaced plus one, or 0 if it failed.
  bool is_given_time = false;

  const AggregationRow& row() const;
  std::string name() const { return std::string(row().name); }
  AggregationShape shape() const { return row().shape; }
  bool is_histogram() const { return shape() == AggregationShape::histogram; }

  std::vector<Cell> cells() const;
  std::optional<Cell> cell(CellKind kind) const;
  uint32_t words() const;
  uint64_t order_mask(CellKind kind) const;
  bool total_is_signed() const { return is_signed || may_fall; }

  // Logarithmic buckets: 0 holds negative values, and 1 + v a value v below 2^bits. Any other value
  // goes to 1 + (l << bits) + (v >> l), where l = floor(log2 v) - bits. So with no bits, the values
  // 0, 1, 2 to 3 and 4 to 7 have the buckets 1, 2, 3 and 4.
  // Linear buckets: 0 holds values below `low`, the last one those from `high` on, and any other
  // value goes to 1 + (v - low) / step.
  uint32_t bucket(uint64_t value) const;
  uint32_t bucket_count() const;
  Bucket bounds(uint32_t bucket) const;

  // `time` is `elapsed` for a dwell cell and `nsecs` for a series cell; the others ignore it.
  void update(Words& cells, uint64_t value, uint64_t time) const;
  // Adds the time from a dwell's last change up to `elapsed` to its current state.
  void settle(Words& cells, uint64_t elapsed) const;
  // Adds what another CPU or generation has gathered. The cells of a dwell cannot be merged.
  void merge(Words& cells, const Words& other) const;

  __int128 read(Statistic statistic, const Words& cells) const;
  bool has_sign(Statistic statistic) const;
  __int128 number(const Words& cells) const { return read(row().number, cells); }
  bool number_is_signed() const { return has_sign(row().number); }
  // Whether a script that reads the total gets only its lowest 64 bits.
  bool total_is_too_large(const Words& cells) const;

  // The half-open range from the first bucket that is not empty to the last.
  std::pair<uint32_t, uint32_t> used_buckets(const Words& cells) const;
  // Those of the last `steps` intervals that have a value, oldest first.
  std::vector<SeriesPoint> series(const Words& cells) const;
  // A dwell's time in each value of its enum.
  std::span<const uint64_t> state_times(const Words& cells) const;

  bool operator==(const Aggregation&) const = default;
};

// Whether values of this type are aggregations that keep a state, and the time spent in each.
bool keeps_states(const Type& type);
// Whether an update of one writes several words, so that emptying it in place could wipe half of an
// update.
bool has_several_cells(const Type& type);
// Whether they are aggregations whose number is how often they were updated.
bool counts_events(const Type& type);

}  // namespace corescope
