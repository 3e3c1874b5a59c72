#include "frontend/types/aggregation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "frontend/types/type.h"

namespace corescope {
namespace {

const std::vector<AggregationRow>& rows() {
  using enum CellKind;
  using Shape = AggregationShape;
  // clang-format off
  static const std::vector<AggregationRow> table{
      {Aggregator::count, "count", {count}, Statistic::count, Shape::number, "map"},
      {Aggregator::sum, "sum", {total}, Statistic::total, Shape::number, "map"},
      {Aggregator::min, "min", {count, minimum}, Statistic::minimum, Shape::number, "map"},
      {Aggregator::max, "max", {count, maximum}, Statistic::maximum, Shape::number, "map"},
      {Aggregator::avg, "avg", {count, total}, Statistic::average, Shape::number, "stats"},
      {Aggregator::stats, "stats", {count, total}, Statistic::average, Shape::stats, "stats",
       {{"count", Statistic::count}, {"average", Statistic::average}, {"total", Statistic::total}}},
      {Aggregator::hist, "hist", {log_buckets, total}, Statistic::bucket_total, Shape::histogram, "hist", {{"count", Statistic::bucket_total}}},
      {Aggregator::lhist, "lhist", {linear_buckets, total}, Statistic::bucket_total, Shape::histogram, "hist", {{"count", Statistic::bucket_total}}},
      {Aggregator::tseries, "tseries", {series}, Statistic::newest, Shape::series, "tseries"},
      {Aggregator::dwell, "dwell", {dwell}, Statistic::state_time, Shape::states, "dwell",
       {{"state", Statistic::state}}},
  };
  // clang-format on
  return table;
}

uint32_t words_of(const Aggregation& aggregation, CellKind kind) {
  switch (kind) {
    case CellKind::count:
    case CellKind::minimum:
    case CellKind::maximum:
      break;
    case CellKind::total:
      return 2;
    case CellKind::log_buckets:
    case CellKind::linear_buckets:
      return aggregation.bucket_count();
    case CellKind::series:
      return series_bin_words * aggregation.steps;
    case CellKind::dwell:
      return 3 + aggregation.states->values.size();
  }
  return 1;
}

// Visits the cells in order. Every update and comparison comes here, so it allocates nothing.
template <typename Visit>
void each_cell(const Aggregation& aggregation, const Visit& visit) {
  uint32_t word = 0;
  for (const CellKind kind : aggregation.row().cells) {
    const Cell cell{kind, word, words_of(aggregation, kind)};
    visit(cell);
    word += cell.words;
  }
}

bool is_linear(const Aggregation& histogram) {
  return histogram.row().cells.front() == CellKind::linear_buckets;
}

bool is_extreme(CellKind kind) { return kind == CellKind::minimum || kind == CellKind::maximum; }

__int128 widened(uint64_t bits, bool is_signed) {
  return is_signed ? __int128{static_cast<int64_t>(bits)} : __int128{bits};
}

__int128 total_at(const Aggregation& aggregation, const uint64_t* words) {
  return widened(words[0], aggregation.total_is_signed()) + (widened(words[1], true) << 64);
}

void add_to_total(const Aggregation& aggregation, uint64_t* words, __int128 amount) {
  const __int128 total = total_at(aggregation, words) + amount;
  words[0] = total;
  words[1] = (total - widened(words[0], aggregation.total_is_signed())) >> 64;
}

// `other` is a bin too, so a minimum or maximum in it is already masked.
void merge_bin(const Aggregation& series, uint64_t* bin, const uint64_t* other) {
  if (other[0] < bin[0] || other[1] == 0) return;
  if (other[0] > bin[0]) {
    std::copy_n(other, series_bin_words, bin);
    return;
  }
  bin[1] += other[1];
  if (series.series_cell == CellKind::total) {
    add_to_total(series, bin + 2, total_at(series, other + 2));
  } else {
    bin[2] = is_extreme(series.series_cell) ? std::max(bin[2], other[2]) : other[2];
  }
}

uint64_t sum(std::span<const uint64_t> words) {
  return std::accumulate(words.begin(), words.end(), uint64_t{0});
}

}  // namespace

const AggregationRow& Aggregation::row() const {
  return *std::ranges::find(rows(), function, &AggregationRow::id);
}

std::vector<Cell> Aggregation::cells() const {
  std::vector<Cell> all;
  each_cell(*this, [&](const Cell& cell) { all.push_back(cell); });
  return all;
}

std::optional<Cell> Aggregation::cell(CellKind kind) const {
  std::optional<Cell> found;
  each_cell(*this, [&](const Cell& cell) {
    if (cell.kind == kind) found = cell;
  });
  return found;
}

uint32_t Aggregation::words() const {
  uint32_t total = 0;
  each_cell(*this, [&](const Cell& cell) { total += cell.words; });
  return total;
}

uint64_t Aggregation::order_mask(CellKind kind) const {
  if (!is_extreme(kind)) return 0;
  uint64_t mask = is_signed ? uint64_t{1} << 63 : 0;
  return kind == CellKind::minimum ? ~mask : mask;
}

uint32_t Aggregation::bucket(uint64_t value) const {
  const __int128 number = widened(value, is_signed);
  if (is_linear(*this)) {
    if (number < low) return 0;
    if (number >= high) return bucket_count() - 1;
    return 1 + (value - low) / static_cast<uint64_t>(step);
  }
  if (number < 0) return 0;
  if (value >> bits == 0) return 1 + value;
  uint32_t level = std::bit_width(value) - 1 - bits;
  return 1 + (level << bits) + (value >> level);
}

uint32_t Aggregation::bucket_count() const {
  if (!is_linear(*this)) return 1 + ((65 - bits) << bits);
  uint64_t range = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  uint64_t inner = (range - 1) / static_cast<uint64_t>(step) + 1;
  return std::min<uint64_t>(inner, UINT32_MAX - 2) + 2;
}

Bucket Aggregation::bounds(uint32_t bucket) const {
  if (is_linear(*this)) {
    if (bucket == 0) return {.high = low};
    if (bucket == bucket_count() - 1) return {.low = high};
    __int128 start = low + __int128{step} * (bucket - 1);
    return {start, std::min<__int128>(start + step, high)};
  }
  if (bucket == 0) return {.high = 0};
  uint32_t level = std::max((bucket - 1) >> bits, 1U) - 1;
  __int128 leading = bucket - 1 - (level << bits);
  return {leading << level, (leading + 1) << level};
}

void Aggregation::update(Words& cells, uint64_t value, uint64_t time) const {
  each_cell(*this, [&](const Cell& cell) {
    uint64_t* word = &cells[cell.word];
    switch (cell.kind) {
      case CellKind::count:
        ++*word;
        break;
      case CellKind::total:
        add_to_total(*this, word, widened(value, total_is_signed()));
        break;
      case CellKind::minimum:
      case CellKind::maximum:
        *word = std::max(*word, value ^ order_mask(cell.kind));
        break;
      case CellKind::log_buckets:
      case CellKind::linear_buckets:
        ++word[bucket(value)];
        break;
      case CellKind::series: {
        uint64_t interval = time / static_cast<uint64_t>(step);
        std::array<uint64_t, series_bin_words> sample{interval + 1, 1,
                                                      value ^ order_mask(series_cell)};
        merge_bin(*this, word + interval % steps * series_bin_words, sample.data());
        break;
      }
      case CellKind::dwell:
        settle(cells, time);
        *word = (*word & ~uint64_t{0xff}) | (value < cell.words - 2 ? value : 0);
        break;
    }
  });
}

void Aggregation::settle(Words& cells, uint64_t elapsed) const {
  uint64_t since = cells[0] >> 8;
  uint64_t state = cells[0] & 0xff;
  if (elapsed <= since || 2 + state >= cells.size()) return;
  cells[1 + state] += elapsed - since;
  cells[0] = elapsed << 8 | state;
}

void Aggregation::merge(Words& cells, const Words& other) const {
  each_cell(*this, [&](const Cell& cell) {
    if (cell.kind == CellKind::total) {
      return add_to_total(*this, &cells[cell.word], total_at(*this, &other[cell.word]));
    }
    for (uint32_t i = cell.word; i < cell.word + cell.words; ++i) {
      if (cell.kind != CellKind::series) {
        cells[i] = is_extreme(cell.kind) ? std::max(cells[i], other[i]) : cells[i] + other[i];
      } else if (i % series_bin_words == 0) {
        merge_bin(*this, &cells[i], &other[i]);
      }
    }
  });
}

__int128 Aggregation::read(Statistic statistic, const Words& cells) const {
  const auto word = [&](CellKind kind) { return cells[cell(kind).value_or(Cell{}).word]; };
  const auto extreme = [&](CellKind kind) {
    return widened(word(CellKind::count) == 0 ? 0 : word(kind) ^ order_mask(kind), is_signed);
  };
  const auto total = [&] {
    return total_at(*this, &cells[cell(CellKind::total).value_or(Cell{}).word]);
  };
  switch (statistic) {
    case Statistic::count:
      return word(CellKind::count);
    case Statistic::total:
      return total();
    case Statistic::minimum:
      return extreme(CellKind::minimum);
    case Statistic::maximum:
      return extreme(CellKind::maximum);
    case Statistic::average:
      return word(CellKind::count) == 0 ? 0 : total() / word(CellKind::count);
    case Statistic::bucket_total:
      return sum(std::span(cells).first(bucket_count()));
    case Statistic::state_time:
      return sum(state_times(cells));
    case Statistic::state:
      return word(CellKind::dwell) & 0xff;
    case Statistic::newest:
      break;
  }
  std::vector<SeriesPoint> points = series(cells);
  return points.empty() ? 0 : points.back().value;
}

bool Aggregation::total_is_too_large(const Words& cells) const {
  const std::optional<Cell> total = cell(CellKind::total);
  return total && cells[total->word + 1] != 0;
}

bool Aggregation::has_sign(Statistic statistic) const {
  switch (statistic) {
    case Statistic::count:
    case Statistic::bucket_total:
    case Statistic::state_time:
    case Statistic::state:
      return false;
    case Statistic::total:
    case Statistic::minimum:
    case Statistic::maximum:
    case Statistic::average:
    case Statistic::newest:
      break;
  }
  return is_signed;
}

std::pair<uint32_t, uint32_t> Aggregation::used_buckets(const Words& cells) const {
  uint32_t first = 0;
  uint32_t end = bucket_count();
  while (end > 0 && cells[end - 1] == 0) --end;
  while (first < end && cells[first] == 0) ++first;
  return {first, end};
}

std::vector<SeriesPoint> Aggregation::series(const Words& cells) const {
  uint64_t newest = 0;
  for (size_t i = 0; i < cells.size(); i += series_bin_words) newest = std::max(newest, cells[i]);
  std::vector<SeriesPoint> points;
  for (uint64_t interval = newest - std::min<uint64_t>(newest, steps); interval < newest;
       ++interval) {
    const uint64_t* bin = &cells[interval % steps * series_bin_words];
    if (bin[0] != interval + 1 || bin[1] == 0) continue;
    const __int128 value = series_cell == CellKind::total
                               ? total_at(*this, bin + 2)
                               : widened(bin[2] ^ order_mask(series_cell), is_signed);
    points.push_back({interval * step, series_average ? value / bin[1] : value});
  }
  return points;
}

std::span<const uint64_t> Aggregation::state_times(const Words& cells) const {
  return std::span(cells).subspan(2, states->values.size());
}

bool keeps_states(const Type& type) {
  return type.is(Kind::aggregation) && type.aggregation().shape() == AggregationShape::states;
}

bool has_several_cells(const Type& type) {
  return type.is(Kind::aggregation) &&
         (type.aggregation().row().cells.size() > 1 || type.aggregation().cell(CellKind::series));
}

bool counts_events(const Type& type) {
  return type.is(Kind::aggregation) && type.aggregation().row().number == Statistic::count;
}

}  // namespace corescope
