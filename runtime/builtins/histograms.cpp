#include "runtime/builtins/histograms.h"

#include <algorithm>
#include <cmath>

namespace corescope {

Percentile percentile(const Aggregation& histogram, const Words& cells, double percent) {
  uint64_t samples = histogram.number(cells);
  if (samples == 0) return {};
  // In floating point, 99.9% of 1000 is 999.0000000000001, which would round up to rank 1000. The
  // tiny factor keeps it at 999.
  double wanted = std::ceil(percent * static_cast<double>(samples) / 100 * (1 - 1e-15));
  uint64_t rank = wanted >= 1 ? std::min<double>(wanted, static_cast<double>(samples)) : 1;
  rank = std::min(rank, samples);
  uint32_t index = 0;
  for (; rank > cells[index]; ++index) rank -= cells[index];
  auto [low, high] = histogram.bounds(index);
  if (!low) return {static_cast<uint64_t>(*high - 1), true};
  if (!high) return {static_cast<uint64_t>(*low), true};
  const __int128 within = (*high - *low) * (2 * __int128{rank} - 1) / (2 * __int128{cells[index]});
  return {static_cast<uint64_t>(*low + within)};
}

Value bucket_list(const Aggregation& histogram, const Words& cells) {
  auto narrow = [](__int128 bound) -> uint64_t { return std::min<__int128>(bound, INT64_MAX); };
  Value::List rows;
  auto [first, end] = histogram.used_buckets(cells);
  for (uint32_t i = first; i < end; ++i) {
    auto [low, high] = histogram.bounds(i);
    rows.emplace_back(
        Value::List{narrow(low.value_or(INT64_MIN)), narrow(high.value_or(INT64_MAX)), cells[i]});
  }
  return rows;
}

}  // namespace corescope
