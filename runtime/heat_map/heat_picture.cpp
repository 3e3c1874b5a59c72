// The picture is a column of panels, one for each histogram. It is complete without JavaScript, and
// follows the window's width, because horizontal places are in percent. A panel's cells are drawn
// in seconds and buckets, inside an <svg> that stretches them. So heat_map.js zooms by changing
// that element's viewBox, and only redraws the time axis and the totals at the right.
#include "runtime/heat_map/heat_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/output/escape.h"
#include "runtime/output/summary.h"
#include "runtime/output/viewer_files.h"

namespace corescope {
namespace {

using Column = HistogramHistory::Column;
using Counts = HistogramHistory::Counts;

// Across, in percent.
constexpr double cells_left = 9, cells_width = 79, totals_left = 89, totals_width = 10;
// Down, in pixels. The panels share the room of a laptop's window, as far as they can.
constexpr size_t top_bar_height = 56, panel_heading_height = 28, time_axis_height = 26;
constexpr size_t room_for_panels = 600, lowest_panel = 200, bucket_label_height = 14;
constexpr size_t most_key_panels = 32;  // of each map

// Even the palest stands out against white, since a lone outlier is what one looks for.
constexpr std::array heat_shades{"#fdd880", "#fdb95a", "#fb9442", "#f36b34", "#df4330",
                                 "#bf2237", "#951245", "#660f4c", "#350b42"};

double in_seconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

// The number with the fewest digits within 1%. Ticks come a little late, so an interval of one
// second measures 0.999 or 1.002.
double roundest(double number) {
  for (double step = std::pow(10, std::floor(std::log10(number)));; step /= 10) {
    const double rounded = std::round(number / step) * step;
    if (std::abs(rounded - number) <= number / 100) return rounded;
  }
}

struct Panel {
  std::string name;
  std::vector<const Counts*> counts;  // for each column
  uint64_t total = 0;
};

// Without a key, the panel is of all keys together.
Panel panel_of(const HistogramHistory& history, std::string name, std::optional<uint32_t> key) {
  static const Counts none;
  Panel panel{std::move(name)};
  for (const Column& column : history.columns()) {
    const Counts* counts = &column.all;
    if (key) counts = column.by_key.contains(*key) ? &column.by_key.at(*key) : &none;
    panel.counts.push_back(counts);
    for (const auto& [bucket, count] : *counts) panel.total += count;
  }
  return panel;
}

// The busiest keys come first. If there are several, their sum comes before them.
std::vector<Panel> panels_of(const Map& map, const HistogramHistory& history) {
  std::vector<Panel> panels;
  for (const std::string& key : history.keys()) {
    panels.push_back(panel_of(history, key, panels.size()));
  }
  if (panels.size() == 1) return panels;
  std::ranges::sort(panels, [](const Panel& one, const Panel& other) {
    return one.total != other.total ? one.total > other.total : one.name < other.name;
  });
  std::string name = fmt::format("{}, all {} keys", map.name, panels.size());
  if (history.has_more_keys()) {
    name = fmt::format("{}, all keys; of the first {}, the busiest {} follow", map.name,
                       panels.size(), most_key_panels);
  } else if (panels.size() > most_key_panels) {
    name += fmt::format("; the busiest {} follow", most_key_panels);
  }
  panels.resize(std::min(panels.size(), most_key_panels));
  panels.insert(panels.begin(), panel_of(history, name, std::nullopt));
  return panels;
}

// The panels of one map, which share their buckets and their scale of colours.
class MapPanels {
 public:
  explicit MapPanels(const HeatMap::PrintedMap& printed)
      : histogram_(printed.map->value.aggregation()),
        columns_(printed.history->columns()),
        panels_(panels_of(*printed.map, *printed.history)) {
    std::vector<uint64_t> lengths;
    lengths.reserve(columns_.size());
    for (const Column& column : columns_) lengths.push_back(column.end - column.start);
    std::ranges::sort(lengths);
    usual_length_ = std::max<uint64_t>(lengths[lengths.size() / 2], 1);
    for (const Column& column : columns_) {
      for (const auto& [bucket, count] : column.all) {
        lowest_ = std::min(lowest_, bucket);
        highest_ = std::max(highest_, bucket);
        hottest_ = std::max(hottest_, heat(column, count));
      }
    }
  }

  const std::vector<Panel>& panels() const { return panels_; }

  // `height` is that of the cells alone.
  std::string draw(const Panel& panel, size_t height, double seconds) const {
    return fmt::format(
        R"(<svg width="70%" height="{5}"><text class="name" x="10" y="20">{0}</text></svg>
{1}{2}<rect class="plot" x="{3}%" y="{5}" width="{4}%" height="{6}"/>
<svg class="cells" x="{3}%" y="{5}" width="{4}%" height="{6}" viewBox="0 0 {7} {8}" preserveAspectRatio="none">
{9}</svg>
<svg class="totals" x="{10}%" y="{5}" width="{11}%" height="{6}" viewBox="0 0 1 {8}" preserveAspectRatio="none"><path d="{12}"/></svg>
<text class="count" x="{10}%" y="20">{13} in all</text>
)",
        xml_text(panel.name), legend(), bucket_labels(height), cells_left, cells_width,
        panel_heading_height, height, seconds, rows(), cells(panel), totals_left, totals_width,
        totals(panel), panel.total);
  }

  // The type `MapData` in heat_map.js describes this JSON.
  std::string json() const {
    std::vector<std::string> labels, times, panels;
    for (uint32_t row = 0; row < rows(); ++row) {
      labels.push_back(json_string(bucket_label(histogram_, highest_ - row)));
    }
    times.reserve(columns_.size());
    for (const Column& column : columns_) {
      times.push_back(fmt::format("[{},{}]", in_seconds(column.start), in_seconds(column.end)));
    }
    for (const Panel& panel : panels_) {
      std::vector<std::string> cells;
      for (size_t column = 0; column < columns_.size(); ++column) {
        for (const auto& [bucket, count] : *panel.counts[column]) {
          cells.push_back(fmt::format("[{},{},{}]", column, highest_ - bucket, count));
        }
      }
      panels.push_back(fmt::format("[{}]", fmt::join(cells, ",")));
    }
    return fmt::format(R"({{"rows":[{}],"columns":[{}],"panels":[{}]}})", fmt::join(labels, ","),
                       fmt::join(times, ","), fmt::join(panels, ",\n"));
  }

 private:
  uint32_t rows() const { return highest_ - lowest_ + 1; }

  // A column that is much longer than usual, as after a missed tick, would look hot for that reason
  // alone. So its counts are scaled down to the usual length.
  double heat(const Column& column, uint64_t count) const {
    const double stretch = in_seconds(column.end - column.start) / in_seconds(usual_length_);
    return std::max(1.0, static_cast<double>(count) / (stretch > 1.5 ? stretch : 1));
  }

  // The scale is logarithmic, so that rare values show beside common ones.
  size_t shade_of(double heat) const {
    if (hottest_ == 1) return 0;
    return std::lround(std::log(heat) / std::log(hottest_) * (heat_shades.size() - 1));
  }

  std::string legend() const {
    std::string squares;
    for (size_t shade = 0; shade <= shade_of(hottest_); ++shade) {
      squares += fmt::format(R"(<tspan fill="{}">■</tspan>)", heat_shades.at(shade));
    }
    return fmt::format(R"(<text class="legend" x="{}%" y="20">1 {} {:.0f} in {:g} s</text>)"
                       "\n",
                       cells_left + cells_width, squares, hottest_,
                       roundest(in_seconds(usual_length_)));
  }

  // If the rows are lower than a label, only some get one.
  std::string bucket_labels(size_t height) const {
    const size_t stride = (rows() * bucket_label_height + height - 1) / height;
    std::string labels;
    for (size_t row = 0; row < rows(); row += stride) {
      labels += fmt::format(
          R"(<text class="bucket" x="{}%" dx="-6" y="{}">{}</text>)"
          "\n",
          cells_left, panel_heading_height + (2 * row + 1) * height / (size_t{2} * rows()) + 4,
          bucket_label(histogram_, highest_ - row));
    }
    return labels;
  }

  // One path for each shade keeps a large picture quick to draw.
  std::string cells(const Panel& panel) const {
    std::array<std::string, heat_shades.size()> outlines;
    for (size_t index = 0; index < columns_.size(); ++index) {
      const Column& column = columns_[index];
      for (const auto& [bucket, count] : *panel.counts[index]) {
        outlines.at(shade_of(heat(column, count))) +=
            fmt::format("M{0:.6f} {2}H{1:.6f}v1H{0:.6f}z", in_seconds(column.start),
                        in_seconds(column.end), highest_ - bucket);
      }
    }
    std::string paths;
    for (size_t shade = 0; shade < outlines.size(); ++shade) {
      if (outlines.at(shade).empty()) continue;
      paths += fmt::format(R"(<path fill="{0}" stroke="{0}" d="{1}"/>)"
                           "\n",
                           heat_shades.at(shade), outlines.at(shade));
    }
    return paths;
  }

  // The histogram of the whole run, as a bar beside each row.
  std::string totals(const Panel& panel) const {
    Counts sums;
    uint64_t largest = 0;
    for (const Counts* counts : panel.counts) {
      for (const auto& [bucket, count] : *counts)
        largest = std::max(largest, sums[bucket] += count);
    }
    std::string outline;
    for (const auto& [bucket, sum] : sums) {
      outline += fmt::format("M0 {}.1H{:.4f}v.8H0z", highest_ - bucket,
                             static_cast<double>(sum) / static_cast<double>(largest));
    }
    return outline;
  }

  const Aggregation& histogram_;
  const std::vector<Column>& columns_;
  std::vector<Panel> panels_;
  uint64_t usual_length_ = 0;
  uint32_t lowest_ = UINT32_MAX, highest_ = 0;  // buckets
  double hottest_ = 1;
};

// Up to a dozen ticks, in steps of 1, 2 or 5 times a power of ten.
std::string time_axis(double seconds, size_t top) {
  double step = std::pow(10, std::floor(std::log10(seconds / 12)));
  for (const double factor : {2.0, 2.5, 2.0}) {
    if (seconds / step > 12) step *= factor;
  }
  std::string ticks;
  for (int tick = 0; tick * step <= seconds; ++tick) {
    ticks += fmt::format(
        R"(<line x1="{0:.3f}%" x2="{0:.3f}%" y2="4"/><text x="{0:.3f}%" y="17">{1:g} s</text>)",
        100 * tick * step / seconds, tick * step);
  }
  return fmt::format(R"(<svg class="axis" x="{}%" y="{}" width="{}%">{}</svg>)", cells_left, top,
                     cells_width, ticks);
}

}  // namespace

void write_heat_map(const HeatMap& picture, Sink& sink) {
  const std::vector<MapPanels> maps(picture.maps.begin(), picture.maps.end());
  size_t count = 0;
  for (const MapPanels& map : maps) count += map.panels().size();
  const size_t panel_height = std::max(lowest_panel, room_for_panels / std::max<size_t>(count, 1));
  const size_t cells_height = panel_height - panel_heading_height - time_axis_height;
  const double seconds = in_seconds(std::max<uint64_t>(picture.duration, 1000));

  sink.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{}">
<title>{}</title>
{}<rect width="100%" height="100%" fill="white"/>
)",
                         top_bar_height + count * panel_height, xml_text(picture.title),
                         viewer_element("heat_map/heat_map.css")));
  size_t top = top_bar_height;
  std::vector<std::string> data;
  for (const MapPanels& map : maps) {
    for (const Panel& panel : map.panels()) {
      sink.write(fmt::format("<g class=\"panel\" transform=\"translate(0 {})\">\n{}{}</g>\n", top,
                             map.draw(panel, cells_height, seconds),
                             time_axis(seconds, panel_heading_height + cells_height)));
      top += panel_height;
    }
    data.push_back(map.json());
  }
  const std::string losses =
      fmt::format(R"(<text id="losses" x="99%" y="46">Some data was lost<title>{}</title></text>)",
                  xml_text(picture.losses));
  sink.write(fmt::format(R"(<g id="header"><rect width="100%" height="{0}"/>
<text id="title" x="10" y="22">{1}{2}</text><text id="details" x="10" y="46"/>{3}</g>
<metadata id="data">{{"seconds":{4},"headerHeight":{0},"panelHeight":{5},"maps":[{6}]}}</metadata>
{7}</svg>
)",
                         top_bar_height, xml_text(picture.title),
                         maps.empty() ? " (no histogram had a value)" : "",
                         picture.losses.empty() ? "" : losses, seconds, panel_height,
                         fmt::join(data, ",\n"), viewer_element("heat_map/heat_map.js")));
}

}  // namespace corescope
