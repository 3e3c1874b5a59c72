#include "runtime/maps/dwell_map.h"

#include <sched.h>

#include <algorithm>
#include <numeric>

#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

// A probe first writes the time of the change to word 0, and then adds the slice to a state's
// total. In a copy that was taken between the two, the totals do not add up to that time.
bool is_torn(const Words& cells) {
  return std::accumulate(cells.begin() + 1, cells.end() - 1, uint64_t{0}) != cells[0] >> 8;
}

}  // namespace

void DwellMap::take_copy() {
  constexpr int attempts = 1000;
  copy_.clear();
  for (MapEntry& entry : kernel_->entries()) {
    std::optional<Value> value = std::move(entry.value);
    for (int i = 0; value && is_torn(value->words()) && i < attempts; ++i) {
      sched_yield();
      value = kernel_->get(entry.key);
    }
    if (value) copy_.emplace(std::move(entry.key), value->words());
  }
  std::erase_if(baselines_, [&](const auto& baseline) {
    const auto cells = copy_.find(baseline.first);
    // The last word differs if the key was deleted and has come back.
    return cells == copy_.end() || cells->second.back() != baseline.second.back();
  });
  is_stale_ = false;
}

const DwellMap::Cells& DwellMap::copy() {
  if (is_stale_) take_copy();
  return copy_;
}

Words DwellMap::settled(const Value& key, Words cells) {
  aggregation_.settle(cells, host_.elapsed());
  const auto baseline = baselines_.find(key);
  for (size_t i = 1; i + 1 < cells.size(); ++i) {
    if (baseline != baselines_.end()) cells[i] -= baseline->second[i];
    // A `zero` counts a key's state up to its own instant. If the key changed state just before
    // that instant, it takes off a little more than the true total.
    cells[i] = std::max<int64_t>(static_cast<int64_t>(cells[i]), 0);
  }
  return cells;
}

std::optional<Value> DwellMap::get(const Value& key) {
  const auto found = copy().find(key);
  if (found == copy_.end()) return std::nullopt;
  return settled(key, found->second);
}

bool DwellMap::set(const Value& key, const Value& value) {
  baselines_.erase(key);
  forget_copy();
  return kernel_->set(key, value);
}

bool DwellMap::erase(const Value& key) {
  copy_.erase(key);
  baselines_.erase(key);
  return kernel_->erase(key);
}

std::vector<MapEntry> DwellMap::entries() {
  std::vector<MapEntry> all;
  for (const auto& [key, cells] : copy()) all.push_back({key, settled(key, cells)});
  return all;
}

void DwellMap::clear() {
  copy_.clear();
  baselines_.clear();
  kernel_->clear();
}

void DwellMap::zero() {
  for (const auto& [key, cells] : copy()) {
    aggregation_.settle(baselines_[key] = cells, host_.elapsed());
  }
}

}  // namespace corescope
