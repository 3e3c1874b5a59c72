// The changes of one key of a dwell map, and the slices that follow from them.
//
// Changes arrive in no reliable order, since CPUs race for the ring and user space overtakes it.
// Some may not arrive at all. So a change that the kernel made also says what it replaced:
//
//   at 10, Busy replaced nothing
//   at 25, Idle replaced Busy since 10      the slice Busy from 10 to 25
//   at 70, Idle replaced Busy since 60      the slice Busy from 60 to 70, and a gap from 25 to 60
//
// The change at 60 was lost, and perhaps others before it. The gap stays empty, because drawing
// Idle there would be a guess.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/timeline/timeline.h"

namespace corescope {

// Both words are as in Notice::state_changed. A deletion is a change to the state "stopped".
struct StateChange {
  uint64_t before;
  uint64_t after;
};

// A label for the slice that the key was in at this time.
struct TimedLabel {
  uint64_t time;
  uint32_t label;
};

// What has arrived for one key.
struct KeyLog {
  std::vector<StateChange> changes;
  std::vector<TimedLabel> labels;

  void add_change(StateChange change);
  void add_label(TimedLabel label);
};

struct TimelineGaps {
  uint64_t count = 0;
  uint64_t time = 0;
};

// What else ends a slice, besides the key's next change.
struct SliceEnds {
  std::span<const uint64_t> clears;  // when the map was cleared, in order
  uint64_t end = 0;                  // of the run
  bool may_lack_changes = false;     // so a state may have ended unseen
  bool was_evicted = false;          // the key has left the map, perhaps unseen
};

// Adds the time that it cannot account for to `gaps`.
std::vector<Slice> slices_of(KeyLog log, const SliceEnds& ends, TimelineGaps& gaps);

}  // namespace corescope
