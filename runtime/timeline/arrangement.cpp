#include "runtime/timeline/arrangement.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace corescope {

Activity activity_of(const std::vector<Slice>& slices, const std::vector<StateKind>& kinds) {
  Activity activity;
  for (const Slice& slice : slices) {
    if (kinds[slice.state] == StateKind::working) activity.working += slice.duration;
    if (kinds[slice.state] == StateKind::other) activity.other += slice.duration;
  }
  return activity;
}

std::vector<std::vector<Slice>> rows_without_overlap(std::vector<Slice> slices) {
  std::ranges::sort(slices, [](const Slice& left, const Slice& right) {
    return std::tie(left.start, right.duration, left.state, left.label) <
           std::tie(right.start, left.duration, right.state, right.label);
  });
  std::vector<std::vector<Slice>> rows;
  std::set<size_t> free_rows;
  std::multimap<uint64_t, size_t> taken_until;
  for (const Slice& slice : slices) {
    while (!taken_until.empty() && taken_until.begin()->first <= slice.start) {
      free_rows.insert(taken_until.begin()->second);
      taken_until.erase(taken_until.begin());
    }
    const size_t row = free_rows.empty() ? rows.size() : *free_rows.begin();
    if (free_rows.erase(row) == 0) rows.emplace_back();
    rows[row].push_back(slice);
    taken_until.emplace(slice.end(), row);
  }
  return rows;
}

void drop_loose_arrows(Timeline& timeline) {
  std::vector<bool> exists(timeline.track_ids);
  for (const TrackGroup& group : timeline.groups) {
    for (const Track& track : group.tracks) exists[track.id] = true;
  }
  std::erase_if(timeline.arrows, [&](const Arrow& arrow) {
    return !exists[arrow.from.track] || !exists[arrow.to.track];
  });
}

}  // namespace corescope
