// The file holds the profile twice. A still picture serves where no JavaScript runs, as in an <img>
// or a converter to PNG. In a browser, flame_graph.js replaces it with a view that fills the
// window, drawn from a list of all stacks in JSON.
#include "runtime/profiles/flame_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/output/escape.h"
#include "runtime/output/viewer_files.h"

namespace corescope {
namespace {

// The still picture, in pixels.
constexpr double graph_left = 10, graph_width = 1180;
constexpr size_t row_height = 17, top_margin = 52, bottom_margin = 10;
constexpr double narrowest_box = 0.25;
constexpr double label_margin = 3;
constexpr double letter_width = 6.7;  // of the monospaced font in flame_graph.css

struct Box {
  const PathStep* frame;
  size_t depth = 0;
  __int128 start = 0;
  __int128 weight = 0;
  double before = 0;
};

size_t shared_length(const Path& one, const Path& other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

// Gives a box for each frame of the graph. The paths are sorted, so those that begin alike are
// neighbours: a;b;c followed by a;b;d shares the boxes a and b, and only adds d.
std::vector<Box> boxes_of(const Comparison& stacks) {
  static const PathStep root{"all", PathStep::label};
  std::vector<Box> boxes{{&root}};
  std::vector<size_t> open{0};
  const Path* previous = nullptr;
  for (const auto& [path, weights] : stacks) {
    open.resize(1 + (previous != nullptr ? shared_length(*previous, path) : 0));
    while (open.size() <= path.size()) {
      boxes.push_back({&path[open.size() - 1], open.size(), boxes[0].weight});
      open.push_back(boxes.size() - 1);
    }
    for (const size_t index : open) {
      boxes[index].weight += weights.now;
      boxes[index].before += weights.before;
    }
    previous = &path;
  }
  return boxes;
}

// User frames are blue, interpreted ones green, and kernel frames orange. The shade depends on the
// name, so that neighbours can be told apart. std::hash would differ from one build to another.
std::string colour(const PathStep& frame) {
  uint32_t shade = 0;
  for (const unsigned char letter : frame.name) shade = (shade * 31 + letter) % 47;
  if (frame.origin == PathStep::kernel) return fmt::format("#f5{:02x}46", 140 + shade);
  if (frame.origin == PathStep::interpreted) return fmt::format("#{:02x}d682", 120 + shade);
  if (frame.origin == PathStep::user)
    return fmt::format("#{:02x}{:02x}eb", 110 + shade, 175 + shade / 2);
  return "#d0d0d0";
}

// Red for a frame whose share of the total grew, and blue for one whose share shrank. The scale is
// fixed, so that two runs that differ only by chance stay pale. flame_graph.js has the same one.
std::string colour_of_change(double change) {
  const double strength = std::sqrt(std::min(1.0, std::abs(change) / 0.2));
  const auto mix = [&](int full) { return std::lround(232 + (full - 232) * strength); };
  return change > 0 ? fmt::format("rgb({}, {}, {})", mix(255), mix(105), mix(90))
                    : fmt::format("rgb({}, {}, {})", mix(90), mix(155), mix(255));
}

// As much of the name as fits, ending in an ellipsis if it is cut. Empty if that says too little.
std::string label_in(std::string_view name, double pixels) {
  constexpr uint32_t first_wide_letter = 0x1100;  // East Asian scripts take two columns
  const double room = (pixels - 2 * label_margin) / letter_width;
  size_t columns = 0, bytes_before_ellipsis = 0;
  for (size_t at = 0; at < name.size();) {
    const Character letter = first_character(name.substr(at));
    at += std::max<size_t>(letter.bytes, 1);
    columns += letter.code >= first_wide_letter ? 2 : 1;
    if (static_cast<double>(columns + 1) <= room) bytes_before_ellipsis = at;
  }
  if (static_cast<double>(columns) <= room) return std::string(name);
  return bytes_before_ellipsis < 2 ? "" : std::string(name.substr(0, bytes_before_ellipsis)) + "…";
}

std::string legend_of(const FlameGraph& graph, const std::vector<Box>& boxes) {
  std::string legend;
  const auto add = [&](std::string_view fill, const std::string& text) {
    legend += fmt::format(R"(<tspan fill="{}">{}</tspan> )", fill, xml_text(text));
  };
  const auto has = [&](PathStep::Origin origin) {
    return std::ranges::any_of(boxes, [&](const Box& box) { return box.frame->origin == origin; });
  };
  if (!graph.base_name.empty()) {
    add("#d03020", "■ grew");
    add("#2060d0", "■ shrank");
    add("#555", "since " + graph.base_name);
    return legend;
  }
  if (has(PathStep::user)) add("#3080d0", "■ user");
  if (has(PathStep::interpreted)) add("#3c9a3c", "■ interpreted");
  if (has(PathStep::kernel)) add("#e08020", "■ kernel");
  return legend;
}

void write_still_picture(const FlameGraph& graph, Sink& sink) {
  std::vector<Box> boxes = boxes_of(graph.stacks);
  const std::string legend = legend_of(graph, boxes);
  const double total = std::max(1.0, static_cast<double>(boxes[0].weight));
  const auto share = [&](__int128 part) { return static_cast<double>(part) / total; };
  std::erase_if(boxes, [&](const Box& box) {
    return box.depth > 0 && share(box.weight) * graph_width < narrowest_box;
  });
  const size_t rows = 1 + std::ranges::max(boxes, {}, &Box::depth).depth;

  sink.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title>
{3}<g id="still"><rect width="100%" height="100%" fill="white"/>
<text class="title" x="10" y="22">{2}{4}</text>
<text class="legend" x="10" y="42">{5}</text>
<text class="losses" x="1190" y="42" text-anchor="end">{6}</text>
<g id="frames">
)",
                         graph_width + 2 * graph_left,
                         top_margin + rows * row_height + bottom_margin, xml_text(graph.title),
                         viewer_element("profiles/flame_graph.css"),
                         graph.stacks.empty() ? " (no samples)" : "", legend,
                         graph.losses.empty() ? "" : "Some data was lost"));
  for (const Box& box : boxes) {
    const double left = graph_left + share(box.start) * graph_width;
    const double width = share(box.weight) * graph_width;
    const size_t top = top_margin + (rows - 1 - box.depth) * row_height;
    const std::string fill = graph.base_name.empty()
                                 ? colour(*box.frame)
                                 : colour_of_change(share(box.weight) - box.before / total);
    sink.write(fmt::format("<g><title>{} ({}{}, {:.2f}%)</title>", xml_text(box.frame->name),
                           box.weight, graph.unit.empty() ? "" : " " + xml_text(graph.unit),
                           100 * share(box.weight)));
    sink.write(fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)",
                           left, top, width, row_height - 1, fill));
    if (const std::string label = label_in(box.frame->name, width); !label.empty()) {
      sink.write(fmt::format(R"(<text x="{:.2f}" y="{}">{}</text>)", left + label_margin, top + 12,
                             xml_text(label)));
    }
    sink.write("</g>\n");
  }
  sink.write("</g></g>\n");
}

// Indexed by PathStep::Origin.
constexpr std::string_view origin_names[] = {"label", "user", "interpreted", "kernel"};

// The type `Profile` in flame_graph.js describes this JSON. Every stack is in it, however light,
// since many light stacks can add up to a hot function.
std::string json_of_graph(const FlameGraph& graph) {
  std::map<PathStep, size_t> numbers;
  std::vector<std::string> frames, stacks;
  const Path* previous = nullptr;
  for (const auto& [path, weights] : graph.stacks) {
    const size_t shared = previous != nullptr ? shared_length(*previous, path) : 0;
    std::string stack = fmt::format("[{},{:.8g},{}", weights.now, weights.before, shared);
    for (const PathStep& step : std::span(path).subspan(shared)) {
      const auto [place, is_new] = numbers.try_emplace(step, numbers.size());
      stack += fmt::format(",{}", place->second);
      if (!is_new) continue;
      const bool is_interpreters =
          step.origin == PathStep::user && graph.interpreter_functions.contains(step.name);
      frames.push_back(fmt::format(R"([{},"{}","{}"])", json_string(step.name),
                                   is_interpreters ? "interpreter" : origin_names[step.origin],
                                   colour(step)));
    }
    stacks.push_back(stack + ']');
    previous = &path;
  }
  return fmt::format(R"({{"unit":{},"losses":{},"hasBase":{},"frames":[{}],"stacks":[{}]}})",
                     json_string(graph.unit), json_string(graph.losses), !graph.base_name.empty(),
                     fmt::join(frames, ",\n"), fmt::join(stacks, ",\n"));
}

}  // namespace

void write_flame_graph(const FlameGraph& graph, Sink& sink) {
  write_still_picture(graph, sink);
  sink.write(fmt::format("<metadata id=\"data\">{}</metadata>\n", xml_text(json_of_graph(graph))));
  sink.write(viewer_element("profiles/flame_graph.js") + "</svg>\n");
}

}  // namespace corescope
