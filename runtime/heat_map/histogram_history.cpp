#include "runtime/heat_map/histogram_history.h"

#include <algorithm>
#include <functional>

namespace corescope {

void HistogramHistory::Column::extend(const Column& next) {
  end = next.end;
  printings += next.printings;
  for (const auto& [bucket, count] : next.all) all[bucket] += count;
  for (const auto& [key, counts] : next.by_key) {
    for (const auto& [bucket, count] : counts) by_key[key][bucket] += count;
  }
}

void HistogramHistory::printed(uint64_t time, std::map<std::string, Words> histograms) {
  Column column{.start = columns_.empty() ? 0 : columns_.back().end, .end = time};
  // What came between the last printing and a later `clear` was never shown, so that time stays
  // blank. A `clear` straight after the `print` leaves no such gap.
  if (emptied_at_ > column.start + (time - column.start) / 10) column.start = emptied_at_;
  for (const auto& [key, buckets] : histograms) add_counts(column, key, buckets);
  latest_ = std::move(histograms);
  add(std::move(column));
}

void HistogramHistory::add_counts(Column& column, const std::string& key, const Words& buckets) {
  // If any count has fallen, the key was deleted and has come back, so all its counts are new.
  const auto earlier = latest_.find(key);
  const bool goes_on = earlier != latest_.end() &&
                       std::ranges::equal(buckets, earlier->second, std::greater_equal());
  Counts counts;
  for (uint32_t bucket = 0; bucket < buckets.size(); ++bucket) {
    const uint64_t count = buckets[bucket] - (goes_on ? earlier->second[bucket] : 0);
    if (count == 0) continue;
    counts[bucket] = count;
    column.all[bucket] += count;
  }
  if (counts.empty()) return;

  const size_t place = std::ranges::find(keys_, key) - keys_.begin();
  if (place == most_keys) {
    has_more_keys_ = true;
    return;
  }
  if (place == keys_.size()) keys_.push_back(key);
  column.by_key[place] = std::move(counts);
}

void HistogramHistory::add(Column column) {
  const bool takes_no_time = column.end == column.start;
  if (!columns_.empty() && (takes_no_time || columns_.back().printings < printings_per_column_)) {
    columns_.back().extend(column);
    return;
  }
  if (columns_.size() == most_columns) {
    std::vector<Column> joined;
    for (size_t i = 0; i < columns_.size(); i += 2) {
      joined.push_back(std::move(columns_[i]));
      joined.back().extend(columns_[i + 1]);
    }
    columns_ = std::move(joined);
    printings_per_column_ *= 2;
  }
  columns_.push_back(std::move(column));
}

void HistogramHistory::emptied(uint64_t time) {
  latest_.clear();
  emptied_at_ = time;
}

// The printing at exit often comes just after the last interval's. Its column would be too narrow
// to see, so it joins the one before.
void HistogramHistory::finish() {
  if (columns_.size() < 2) return;
  const Column& last = columns_.back();
  Column& before = columns_[columns_.size() - 2];
  if (last.end - before.end > (before.end - before.start) / 4) return;
  before.extend(last);
  columns_.pop_back();
}

}  // namespace corescope
