// What decides where the tracks, slices and arrows of a timeline go, in every format.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "runtime/timeline/states.h"
#include "runtime/timeline/timeline.h"

namespace corescope {

// How busy a track is. Its time at work counts first, and then its time in waits and other states
// that are not quiet.
struct Activity {
  uint64_t working = 0;
  uint64_t other = 0;

  auto operator<=>(const Activity&) const = default;
};

Activity activity_of(const std::vector<Slice>& slices, const std::vector<StateKind>& kinds);

// Puts each slice in the first row that has room for it. A slice that lies within another goes
// below it.
std::vector<std::vector<Slice>> rows_without_overlap(std::vector<Slice> slices);

// Drops the arrows that start or end on a track which the timeline does not have.
void drop_loose_arrows(Timeline& timeline);

}  // namespace corescope
