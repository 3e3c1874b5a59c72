// A run over time. Each key of a dwell map is a *track*, and each stay in a state is a *slice* of
// that track. A script can draw further tracks and slices, and arrows between them. Times are
// nanoseconds on the clock of `elapsed`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope {

struct Slice {
  uint64_t start;
  uint64_t duration;
  uint32_t state;      // an index into TrackGroup::states
  uint32_t label = 0;  // an index into Timeline::labels

  uint64_t end() const { return start + duration; }
};

// All names are valid UTF-8 without control characters.
struct Track {
  uint32_t id;  // unique in the timeline
  std::string name;
  std::vector<Slice> slices;  // in the order of time; none is empty, and none overlaps another
};

// The tracks of one map, or those that belong to no map. The most important come first.
struct TrackGroup {
  std::string name;
  std::vector<std::string> states;
  std::vector<Track> tracks;
};

struct Arrow {
  struct End {
    uint32_t track;  // its id
    uint64_t time;
  };
  End from, to;
};

struct PrintedLine {
  uint64_t time;
  std::string text;
};

struct Timeline {
  std::vector<TrackGroup> groups;
  std::vector<std::string> labels;  // the first is empty, for slices that have none
  std::vector<Arrow> arrows;
  uint32_t track_ids = 0;  // all ids are below this
  uint64_t end = 0;
  std::vector<PrintedLine> lines;
  std::vector<std::string> warnings;  // the run's loss report
};

}  // namespace corescope
