// The successive printings of one histogram map, as columns of time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "frontend/types/value.h"

namespace corescope {

class HistogramHistory {
 public:
  using Counts = std::map<uint32_t, uint64_t>;  // by bucket; none is 0

  // What was counted between two times, which are nanoseconds since the run began.
  struct Column {
    uint64_t start = 0, end = 0;
    uint32_t printings = 1;
    Counts all;                         // of all keys together
    std::map<uint32_t, Counts> by_key;  // by the key's place in `keys()`

    void extend(const Column& next);
  };

  // These bound the memory of a long run. Beyond the first, neighbouring columns are joined. Keys
  // beyond the second count only in `Column::all`.
  static constexpr size_t most_columns = 2048;
  static constexpr size_t most_keys = 256;

  // `histograms` has the buckets of each key, by the key's text.
  void printed(uint64_t time, std::map<std::string, Words> histograms);
  void emptied(uint64_t time);
  void finish();

  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<std::string>& keys() const { return keys_; }
  bool has_more_keys() const { return has_more_keys_; }

 private:
  void add(Column column);
  void add_counts(Column& column, const std::string& key, const Words& buckets);

  std::vector<Column> columns_;
  uint32_t printings_per_column_ = 1;
  std::vector<std::string> keys_;
  bool has_more_keys_ = false;

  // The last printing, unless the map has been emptied since. A map that is not emptied holds those
  // counts again the next time, so they are subtracted.
  std::map<std::string, Words> latest_;
  uint64_t emptied_at_ = 0;
};

}  // namespace corescope
