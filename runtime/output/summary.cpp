#include "runtime/output/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ctime>
#include <utility>

#include "frontend/types/type.h"
#include "runtime/output/names.h"
#include "runtime/output/renderer.h"

namespace corescope {
namespace {

constexpr size_t bar_width = 52;

std::string bar(uint64_t part, uint64_t whole) {
  size_t filled = whole == 0 ? 0 : __int128{part} * bar_width / whole;
  return '|' + std::string(filled, '@') + std::string(bar_width - filled, ' ') + "|\n";
}

// Writes a bucket's bound with the largest suffix (K, M, G and so on) in which the neighbouring
// bounds are whole numbers too. So 2048 is "2K" in steps of 1024, but "2048" in steps of 512.
std::string bound_label(const Aggregation& histogram, __int128 bound) {
  int unit = 0;
  auto is_whole = [&](__int128 number) { return number % (__int128{1024} << 10 * unit) == 0; };
  if (histogram.cell(CellKind::log_buckets)) {
    while (bound >> histogram.bits >> 10 * unit >= 1024) ++unit;
  } else if (bound != 0 && is_whole(histogram.step)) {
    while (is_whole(bound)) ++unit;
  }
  std::string label = fmt::format("{}", bound >> 10 * unit);
  return unit == 0 ? label : label + "KMGTPE"[unit - 1];
}

void append_histogram(std::string& out, const Aggregation& histogram, const Words& cells,
                      uint64_t divisor, BucketRange buckets) {
  auto [first, end] = buckets.value_or(histogram.used_buckets(cells));
  std::vector<std::string> labels;
  size_t label_width = 16;
  uint64_t tallest = 0;
  for (uint32_t i = first; i < end; ++i) {
    label_width = std::max(label_width, labels.emplace_back(bucket_label(histogram, i)).size());
    tallest = std::max(tallest, cells[i]);
  }
  size_t count_width = std::max<size_t>(8, std::to_string(tallest).size());
  for (uint32_t i = first; i < end; ++i) {
    out += fmt::format("{:{}}{:{}} {}", labels[i - first], label_width, divided(cells[i], divisor),
                       count_width, bar(cells[i], tallest));
  }
}

std::string duration(uint64_t nanoseconds) {
  auto number = static_cast<double>(nanoseconds);
  if (number >= 1e9) return fmt::format("{:.3f} s ", number / 1e9);
  if (number >= 1e6) return fmt::format("{:.3f} ms", number / 1e6);
  return fmt::format("{:.3f} us", number / 1e3);
}

void append_dwell(std::string& out, const Aggregation& dwell, const Words& cells,
                  uint64_t divisor) {
  const auto& states = dwell.states->values;
  size_t name_width = 8;
  for (const auto& state : states) name_width = std::max(name_width, state.first.size());
  uint64_t total = dwell.number(cells);
  for (size_t i = 0; i < states.size(); ++i) {
    uint64_t time = dwell.state_times(cells)[i];
    double share = total == 0 ? 0 : 100.0 * static_cast<double>(time) / static_cast<double>(total);
    out += fmt::format("{:{}} {:>11} {:5.1f}% {}", states[i].first, name_width,
                       duration(divided(time, divisor)), share, bar(time, total));
  }
}

void append_series(std::string& out, const Aggregation& series, const Words& cells,
                   uint64_t divisor) {
  std::vector<SeriesPoint> points = series.series(cells);
  if (points.empty()) return;
  auto value_of = [&](const SeriesPoint& point) { return divided(point.value, divisor); };
  __int128 low = value_of(points[0]);
  __int128 high = low;
  for (const SeriesPoint& point : points) {
    low = std::min(low, value_of(point));
    high = std::max(high, value_of(point));
  }
  if (low == high) {
    low -= 1;
    high += 1;
  }
  auto column = [&](__int128 value) -> size_t { return (value - low) * bar_width / (high - low); };

  size_t margin = series_time(series, 0).size() + 1;
  const char* heading = margin == 9 ? "hh:mm:ss" : margin == 13 ? "hh:mm:ss.ms" : "hh:mm:ss.us";
  std::string scale = fmt::format("{:{}}{:<{}}{}\n", "", margin, low, bar_width, high);
  std::string rule(bar_width - 1, '_');
  out += fmt::format("{}{:{}}|{}|\n", scale, heading, margin, rule);
  auto point = points.begin();
  for (uint64_t time = point->time; point != points.end(); time += series.step) {
    std::string row = '|' + std::string(bar_width - 1, ' ') + '|';
    if (low < 0 && high > 0) row[column(0)] = '.';
    std::string shown = "-";
    if (point->time == time) {
      row[column(value_of(*point))] = '*';
      shown = fmt::format("{}", value_of(*point++));
    }
    out += fmt::format("{} {} {}\n", series_time(series, time), row, shown);
  }
  out += fmt::format("{:{}}v{}v\n{}", "", margin, rule, scale);
}

}  // namespace

__int128 divided(__int128 number, uint64_t divisor) {
  return divisor == 0 ? number : number / divisor;
}

std::string series_time(const Aggregation& series, uint64_t nanoseconds) {
  size_t length = series.step >= 1'000'000'000 ? 8 : series.step >= 1'000'000 ? 12 : 15;
  return wall_time("%H:%M:%S.%f", nanoseconds, CLOCK_BOOTTIME).substr(0, length);
}

std::string bucket_label(const Aggregation& histogram, uint32_t bucket) {
  auto [low, high] = histogram.bounds(bucket);
  if (!low) return fmt::format("(..., {})", bound_label(histogram, *high));
  if (!high) return fmt::format("[{}, ...)", bound_label(histogram, *low));
  if (histogram.cell(CellKind::log_buckets) && *high == *low + 1) return fmt::format("[{}]", *low);
  return fmt::format("[{}, {})", bound_label(histogram, *low), bound_label(histogram, *high));
}

bool is_chart(const Aggregation& aggregation) {
  return aggregation.shape() != AggregationShape::number &&
         aggregation.shape() != AggregationShape::stats;
}

std::string field_text(const Aggregation& aggregation, const AggregationField& field,
                       const Words& cells, uint64_t divisor) {
  const __int128 number = aggregation.read(field.statistic, cells);
  return fmt::format("{}", field.statistic == Statistic::count ? number : divided(number, divisor));
}

void append_summary(std::string& out, const Aggregation& aggregation, const Words& cells,
                    uint64_t divisor, BucketRange buckets) {
  switch (aggregation.shape()) {
    case AggregationShape::number:
      out += fmt::format("{}", divided(aggregation.number(cells), divisor));
      break;
    case AggregationShape::stats: {
      const char* separator = "";
      for (const AggregationField& field : aggregation.row().fields) {
        out += fmt::format("{}{} {}", std::exchange(separator, ", "), field.name,
                           field_text(aggregation, field, cells, divisor));
      }
      break;
    }
    case AggregationShape::histogram:
      append_histogram(out, aggregation, cells, divisor, buckets);
      break;
    case AggregationShape::series:
      append_series(out, aggregation, cells, divisor);
      break;
    case AggregationShape::states:
      append_dwell(out, aggregation, cells, divisor);
      break;
  }
}

}  // namespace corescope
