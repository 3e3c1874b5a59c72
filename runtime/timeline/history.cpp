#include "runtime/timeline/history.h"

#include <algorithm>
#include <utility>

namespace corescope {
namespace {

// The two parts of a dwell cell's first word. The state 0 is "stopped".
uint64_t time_of(uint64_t word) { return word >> 8; }
uint64_t state_of(uint64_t word) { return word & 0xff; }

// A CPU may read the clock before another and yet change the key after it. The map then keeps the
// other's time, and so must the timeline. Both changes now have the same time, and the one that
// replaced the older word came first.
void put_in_order(std::vector<StateChange>& changes) {
  for (StateChange& change : changes) {
    if (change.before == 0 || time_of(change.after) >= time_of(change.before - 1)) continue;
    change.after = time_of(change.before - 1) << 8 | state_of(change.after);
  }
  const auto order = [](const StateChange& change) {
    const uint64_t time = time_of(change.after);
    const bool ends_a_slice = change.before > 1 && time_of(change.before - 1) < time;
    return std::pair(time, !ends_a_slice);
  };
  // Only neighbours that race are out of order, so an insertion sort is quick. It is also stable.
  for (auto next = changes.begin(); next != changes.end(); ++next) {
    if (next == changes.begin() || order(next[-1]) <= order(*next)) continue;
    const auto place = std::ranges::upper_bound(changes.begin(), next, order(*next), {}, order);
    std::rotate(place, next, next + 1);
  }
}

class SliceCutter {
 public:
  SliceCutter(const SliceEnds& ends, TimelineGaps& gaps) : ends_(ends), gaps_(gaps) {}

  void take(const StateChange& change) {
    const uint64_t now = time_of(change.after);
    const uint64_t replaced = change.before - 1;
    if (change.before == 0) {
      close_unseen(now, !ends_.may_lack_changes);
    } else if (replaced == 0) {
      close_unseen(now, false);  // the key is new, so it had gone since its last change
    } else {
      if (time_of(replaced) > time_of(open_)) add_gap(time_of(replaced));
      add_slice(replaced, now);
    }
    open_ = change.after;
  }

  std::vector<Slice> finish() {
    close_unseen(ends_.end, !ends_.may_lack_changes && !ends_.was_evicted);
    return std::move(slices_);
  }

 private:
  // Ends the open slice when no change says how it ended. A `clear` of the map may have ended it.
  // Otherwise it lasted until `until`, if that is certain.
  void close_unseen(uint64_t until, bool is_certain) {
    if (state_of(open_) == 0) return;
    const auto clear = std::ranges::upper_bound(ends_.clears, time_of(open_));
    if (clear != ends_.clears.end() && *clear <= until) {
      until = *clear;
      is_certain = !ends_.may_lack_changes;
    }
    if (is_certain) {
      add_slice(open_, until);
    } else {
      add_gap(until);
    }
  }

  void add_slice(uint64_t word, uint64_t until) {
    const uint64_t start = std::max(time_of(word), slices_.empty() ? 0 : slices_.back().end());
    if (state_of(word) == 0 || until <= start) return;
    slices_.push_back({.start = start,
                       .duration = until - start,
                       .state = static_cast<uint32_t>(state_of(word) - 1)});
  }

  void add_gap(uint64_t until) {
    if (until <= time_of(open_)) return;
    ++gaps_.count;
    gaps_.time += until - time_of(open_);
  }

  const SliceEnds& ends_;
  TimelineGaps& gaps_;
  uint64_t open_ = 0;  // the word of the latest change
  std::vector<Slice> slices_;
};

}  // namespace

std::vector<Slice> slices_of(KeyLog log, const SliceEnds& ends, TimelineGaps& gaps) {
  put_in_order(log.changes);
  SliceCutter cutter(ends, gaps);
  for (const StateChange& change : log.changes) cutter.take(change);
  std::vector<Slice> slices = cutter.finish();
  for (const TimedLabel& given : log.labels) {
    const auto slice = std::ranges::upper_bound(slices, given.time, {}, &Slice::end);
    if (slice != slices.end() && slice->start <= given.time) slice->label = given.label;
  }
  return slices;
}

void KeyLog::add_change(StateChange change) {
  const uint64_t now = time_of(change.after);
  // A label that was given earlier in this instant is for the slice that now ends.
  if (!labels.empty() && labels.back().time == now) {
    if (changes.empty() || time_of(changes.back().after) == now) {
      labels.pop_back();
    } else {
      --labels.back().time;
    }
  }
  changes.push_back(change);
}

void KeyLog::add_label(TimedLabel label) {
  if (!labels.empty() && labels.back().time == label.time) labels.pop_back();
  labels.push_back(label);
}

}  // namespace corescope
