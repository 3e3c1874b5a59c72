// Each frame is a nested <svg> element whose position is given in percent. Such an element clips
// its own text and follows the window's width, so the picture is complete even in a viewer that
// runs no JavaScript.
#include "runtime/profiles/flame_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/output/viewer_files.h"

namespace corescope {
namespace {

constexpr size_t row_height = 17;
constexpr size_t top_margin = 52;
constexpr size_t bottom_margin = 30;
// A frame with less than one part in this many of the total is not drawn. Nobody could see it, and
// a large profile would become too slow for a browser.
constexpr uint64_t finest_share = 20000;

constexpr std::string_view script = R"(<script><![CDATA[
const element = id => document.getElementById(id);
const frames = [...element("frames").children].map(node => ({
  node, name: node.querySelector("text").textContent, y: node.y.baseVal.value,
  start: Number(node.dataset.start), weight: Number(node.dataset.weight)}));
const end = frame => frame.start + frame.weight;

function zoom(focus) {
  for (const frame of frames) {
    const start = Math.max(frame.start, focus.start), stop = Math.min(end(frame), end(focus));
    frame.node.style.display = start < stop ? "" : "none";
    if (start >= stop) continue;
    frame.node.classList.toggle("above", frame.y > focus.y);
    frame.node.setAttribute("x", 100 * (start - focus.start) / focus.weight + "%");
    frame.node.setAttribute("width", 100 * (stop - start) / focus.weight + "%");
  }
  element("reset").style.display = focus == frames[0] ? "none" : "";
}

function search(text) {
  let test = name => name.includes(text);
  try {
    const pattern = new RegExp(text);
    test = name => name.includes(text) || pattern.test(name);
  } catch {}
  // A frame comes before those that it calls, so a match inside a match is not counted again.
  let matched = 0, counted = 0;
  for (const frame of frames.slice(1)) {
    const matches = text != "" && test(frame.name);
    frame.node.classList.toggle("match", matches);
    if (matches && frame.start >= counted) { matched += frame.weight; counted = end(frame); }
  }
  element("matched").textContent =
      text && `Matched: ${(100 * matched / (frames[0].weight || 1)).toFixed(2)}%`;
}

for (const frame of frames) {
  frame.node.onclick = () => frame.weight && zoom(frame);
  frame.node.onmouseenter = () => element("details").textContent = frame.node.firstChild.textContent;
  frame.node.onmouseleave = () => element("details").textContent = "";
}
element("reset").onclick = () => zoom(frames[0]);
element("search").oninput = event => search(event.target.value);
]]></script>
)";

struct Box {
  const PathStep* frame;
  size_t depth;
  uint64_t start;
  uint64_t weight;
};

// Gives a box for each frame of the graph. The paths are sorted, so those that begin alike are
// neighbours: a;b;c followed by a;b;d shares the boxes a and b, and only adds d.
std::vector<Box> boxes_of(const Profile& profile) {
  static const PathStep root{"all", PathStep::label};
  std::vector<Box> boxes{{&root, 0, 0, 0}};
  std::vector<size_t> open;
  for (const auto& [path, weight] : profile) {
    size_t shared = 0;
    while (shared < std::min(open.size(), path.size()) &&
           *boxes[open[shared]].frame == path[shared]) {
      ++shared;
    }
    open.resize(shared);
    while (open.size() < path.size()) {
      boxes.push_back({&path[open.size()], open.size() + 1, boxes[0].weight, 0});
      open.push_back(boxes.size() - 1);
    }
    for (size_t index : open) boxes[index].weight += weight;
    boxes[0].weight += weight;
  }
  return boxes;
}

// User frames are blue, interpreted ones green, and kernel frames orange. The shade depends on the
// name, so that neighbours can be told apart.
std::string colour(const PathStep& frame) {
  size_t shade = std::hash<std::string>()(frame.name) % 48;
  if (frame.origin == PathStep::kernel) return fmt::format("#f5{:02x}46", 140 + shade);
  if (frame.origin == PathStep::interpreted) return fmt::format("#{:02x}d682", 120 + shade);
  if (frame.origin == PathStep::user)
    return fmt::format("#{:02x}{:02x}eb", 110 + shade, 175 + shade / 2);
  return "#d0d0d0";
}

}  // namespace

void FlameGraphPrinter::write(const Profile& profile) {
  const std::string measure = unit();
  std::vector<Box> boxes = boxes_of(profile);
  uint64_t total = boxes[0].weight;
  size_t hidden =
      std::erase_if(boxes, [&](const Box& box) { return box.weight < total / finest_share; });
  size_t rows = 1 + std::ranges::max(boxes, {}, &Box::depth).depth;
  size_t height = top_margin + rows * row_height + bottom_margin;
  std::string remark = total == 0 ? " (no samples)" : "";
  if (hidden > 0)
    remark = fmt::format(" ({} frames under 1/{} are not drawn)", hidden, finest_share);
  const bool has_interpreted = std::ranges::any_of(
      boxes, [](const Box& box) { return box.frame->origin == PathStep::interpreted; });
  const std::string_view third_colour =
      has_interpreted ? R"( <tspan dx="8" fill="#3c9a3c">■ interpreted</tspan>)" : "";

  sink().write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{0}">
{1}<rect width="100%" height="100%" fill="white"/>
<text x="1%" y="22" style="font-size: 16px">Flame graph of {2}{3}</text>
<text x="1%" y="42"><tspan fill="#3080d0">■ user</tspan> <tspan dx="8" fill="#e08020">■ kernel</tspan>{5}</text>
<text id="reset" x="50%" y="42" text-anchor="middle" style="display: none">Reset zoom</text>
<foreignObject x="79%" y="4" width="20%" height="26"><input xmlns="http://www.w3.org/1999/xhtml" id="search" type="search" placeholder="Search" style="width: 100%"/></foreignObject>
<text id="matched" x="99%" y="42" text-anchor="end"/>
<text id="details" x="1%" y="{4}"/>
<svg id="frames" x="1%" width="98%">
)",
                           height, viewer_element("profiles/flame_graph.css"), xml_text(title()),
                           remark, height - 10, third_colour));
  auto percent = [&](uint64_t part) {
    return 100 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(total, 1));
  };
  for (const Box& box : boxes) {
    sink().write(fmt::format(
        R"(<svg x="{0:.4f}%" y="{1}" width="{2:.4f}%" height="{3}" data-start="{4}" data-weight="{5}">)"
        R"(<title>{6} ({5}{8}, {2:.2f}%)</title><rect width="100%" height="100%" fill="{7}"/>)"
        R"(<text x="3" y="12">{6}</text></svg>)"
        "\n",
        percent(box.start), top_margin + (rows - 1 - box.depth) * row_height, percent(box.weight),
        row_height - 1, box.start, box.weight, xml_text(box.frame->name), colour(*box.frame),
        measure.empty() ? "" : " " + xml_text(measure)));
  }
  sink().write(fmt::format("</svg>\n{}</svg>\n", script));
}

}  // namespace corescope
