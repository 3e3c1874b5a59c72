#include "runtime/heat_map/heat_map_printer.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "runtime/heat_map/heat_picture.h"

namespace corescope {
namespace {

bool holds_histograms(const Map& map) {
  return map.value.is(Kind::aggregation) && map.value.aggregation().is_histogram();
}

// A stack in a key takes several lines, and a heading has one.
std::string as_one_line(const std::string& text) {
  std::string line;
  std::istringstream lines(text);
  for (std::string part; std::getline(lines >> std::ws, part);) {
    line += (line.empty() ? "" : " ") + part;
  }
  return escaped(line);
}

}  // namespace

HeatMapPrinter::HeatMapPrinter(const Program& program, Sink& sink, Renderer& renderer)
    : Printer(sink, renderer),
      program_(program),
      errors_(STDERR_FILENO, Buffering::none),
      rest_(errors_, renderer) {
  if (std::ranges::none_of(program.maps, holds_histograms)) {
    throw Error("a heat map needs a map of histograms",
                "fill one with `hist` or `lhist`, and print it in an `interval`");
  }
}

void HeatMapPrinter::loss(const LossRecord& record) {
  Printer::loss(record);
  caption_.add_loss(record);
}

// The view is not applied: a key that dropped out of the top for a while would look idle.
void HeatMapPrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  if (!holds_histograms(map)) {
    rest_.map(map, std::move(entries), view);
    return;
  }
  const uint64_t time = clock_->elapsed();
  const Aggregation& histogram = map.value.aggregation();
  std::map<std::string, Words> histograms;
  for (const MapEntry& entry : entries) {
    std::string name;
    append_entry_name(name, renderer(), map, entry.key);
    const auto [place, is_new] = histograms.try_emplace(as_one_line(name), entry.value.words());
    if (!is_new) histogram.merge(place->second, entry.value.words());
  }
  // A histogram has further cells after its buckets, such as the sum of its values.
  for (auto& [name, cells] : histograms) cells.resize(histogram.bucket_count());
  histories_[&original_of(program_, map)].printed(time, std::move(histograms));
}

void HeatMapPrinter::emptying(const Map& map) {
  Printer::emptying(map);
  if (holds_histograms(map)) histories_[&map].emptied(clock_->elapsed());
}

void HeatMapPrinter::finish() {
  HeatMap picture{.title = caption_.title(clock_->elapsed()),
                  .losses = caption_.losses(),
                  .duration = clock_->elapsed()};
  for (auto& [map, history] : histories_) {
    history.finish();
    if (history.keys().empty()) continue;
    picture.maps.push_back({map, &history});
    if (history.columns().size() > 1) continue;
    message(Severity::warning, {},
            fmt::format("{} was printed only once, so its heat map has one column; print it in an "
                        "`interval`, as most tools do with -i 1",
                        map->name));
  }
  write_heat_map(picture, sink());
  sink().flush();
}

}  // namespace corescope
