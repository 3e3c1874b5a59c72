// Writes a heat map as SVG.
#pragma once

#include <string>
#include <vector>

#include "frontend/program/program.h"
#include "runtime/heat_map/histogram_history.h"
#include "runtime/output/sink.h"

namespace corescope {

struct HeatMap {
  struct PrintedMap {
    const Map* map;
    const HistogramHistory* history;  // has at least one count
  };

  std::string title;   // escaped
  std::string losses;  // escaped; a line for each
  uint64_t duration;   // nanoseconds
  std::vector<PrintedMap> maps;
};

void write_heat_map(const HeatMap& picture, Sink& sink);

}  // namespace corescope
