// A run's dwell maps over time. Each key of such a map is a *track*, and each stay in a state is a
// *slice* of that track. Times are nanoseconds on the clock of `elapsed`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope {

struct Slice {
  uint64_t start;
  uint64_t duration : 56;
  uint64_t state : 8;  // an index into TrackGroup::states

  uint64_t end() const { return start + duration; }
};

// All names are valid UTF-8 without control characters.
struct Track {
  std::string name;
  std::vector<Slice> slices;  // in the order of time; none is empty, and none overlaps another
};

// The tracks of one map, in the order of their keys.
struct TrackGroup {
  std::string name;
  std::vector<std::string> states;
  std::vector<Track> tracks;
};

struct PrintedLine {
  uint64_t time;
  std::string text;
};

struct Timeline {
  std::vector<TrackGroup> groups;
  uint64_t end = 0;
  std::vector<PrintedLine> lines;
  std::vector<std::string> warnings;  // the run's loss report
};

}  // namespace corescope
