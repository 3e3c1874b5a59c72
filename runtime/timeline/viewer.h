// The style sheet and the script that are part of every timeline's SVG. The script reads the lists
// of slices that picture.cpp writes, and redraws the tracks in the window whenever the view
// changes.
#pragma once

#include <string_view>

namespace corescope {

constexpr std::string_view timeline_style = R"(<style>
text { font: 12px sans-serif; user-select: none; }
.title { font-weight: bold; }
.note { fill: #555; }
.remark { fill: #b00020; }
.lane { fill: #f2f2f2; }
#axis text { text-anchor: middle; }
#axis path { stroke: #555; }
#selection { fill: #0645ad; opacity: 0.25; }
#tip rect { fill: #ffffe8; stroke: #555; }
#tip, #selection { pointer-events: none; }
</style>
)";

constexpr std::string_view timeline_script = R"js(<rect id="selection" height="100%" width="0"/>
<g id="tip" display="none"><rect/><text/></g>
<script><![CDATA[
const root = document.documentElement, element = id => document.getElementById(id);
const [end, left, width, bar] = ["end", "left", "width", "bar"].map(name => Number(root.dataset[name]));
const blockPixels = 2;  // slices that fit in so many pixels are drawn as one block
let from = 0, span = end, dragStart = null;

const legends = [...root.querySelectorAll(".legend")];
const tracks = [...root.querySelectorAll(".map")].flatMap((map, index) => {
  const states = [...legends[index].querySelectorAll("rect")].map(
      swatch => ({name: swatch.dataset.state, colour: swatch.getAttribute("fill")}));
  return [...map.querySelectorAll(".track")].map(node => ({
    node, states, name: node.querySelector("title").textContent, y: node.transform.baseVal[0].matrix.f}));
});

function add(parent, tag, attributes, text = "") {
  const node = parent.appendChild(document.createElementNS(root.namespaceURI, tag));
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.textContent = text;
  return node;
}

// Shows a time in the unit that suits it, down to about `precision` nanoseconds.
function label(time, precision = time / 1000) {
  const [unit, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([unit]) => time >= unit) ?? [1, "ns"];
  return `${Number((time / unit).toFixed(Math.max(0, Math.ceil(Math.log10(unit / Math.max(precision, 1))))))} ${name}`;
}

// A track's list is parsed when the track is first seen. `merged` is 0 for a slice that is whole.
function slicesOf(track) {
  if (track.slices) return track.slices;
  let time = 0;
  track.slices = [];
  for (const list of track.node.querySelectorAll("metadata")) {
    for (const word of list.textContent.split(" ")) {
      const [length, state, merged] = word.split(":"), start = time;
      time += Number(length);
      if (state) track.slices.push({start, end: time, state: Number(state), merged: Number(merged ?? 0)});
    }
  }
  return track.slices;
}

// The blocks of a track that are in view.
function blocksOf(track) {
  const slices = slicesOf(track), longest = span * blockPixels / width, blocks = [];
  let index = 0;
  for (let high = slices.length; index < high;) {
    const middle = (index + high) >> 1;
    if (slices[middle].end <= from) index = middle + 1; else high = middle;
  }
  while (index < slices.length && slices[index].start < from + span) {
    const block = {start: slices[index].start, times: [], slices: 0, isMerged: false};
    do {
      const slice = slices[index++];
      block.end = slice.end;
      block.times[slice.state] = (block.times[slice.state] ?? 0) + slice.end - slice.start;
      block.isMerged ||= block.slices > 0 || slice.merged > 0;
      block.slices += slice.merged || 1;
    } while (index < slices.length && slices[index].end - block.start <= longest);
    blocks.push(block);
  }
  return blocks;
}

const pixelOf = time => Math.min(Math.max((time - from) * width / span, 0), width);
const timeOf = event => from + span * Math.min(Math.max((event.pageX - left) / width, 0), 1);

function drawTrack(track) {
  if (track.view == `${from} ${span}`) return;
  track.view = `${from} ${span}`;
  track.blocks = blocksOf(track);
  const paths = track.states.map(() => "");
  for (const block of track.blocks) {
    let y = 0;
    block.times.forEach((time, state) => {
      const top = y.toFixed(2), x = pixelOf(block.start).toFixed(3);
      y += bar * time / (block.end - block.start);
      paths[state] += `M${x} ${top}H${pixelOf(block.end).toFixed(3)}V${y.toFixed(2)}H${x}z`;
    });
  }
  const drawing = track.node.querySelector(".slices");
  drawing.replaceChildren();
  paths.forEach((d, state) => d && add(drawing, "path", {d, fill: track.states[state].colour}));
}

function drawAxis() {
  const power = 10 ** Math.floor(Math.log10(span / 8));
  const step = power * [1, 2, 5, 10].find(factor => span / (power * factor) <= 10);
  element("axis").replaceChildren();
  for (let time = Math.ceil(from / step) * step; time <= from + span; time += step) {
    add(element("axis"), "text", {x: pixelOf(time), y: 11}, time ? label(time, step) : "0");
    add(element("axis"), "path", {d: `M${pixelOf(time)} 14v6`});
  }
}

function draw() {
  let merged = 0;
  for (const track of tracks) {
    if (track.y < scrollY - innerHeight || track.y > scrollY + 2 * innerHeight) continue;
    drawTrack(track);
    for (const block of track.blocks) merged += block.isMerged ? block.slices : 0;
  }
  drawAxis();
  element("header").setAttribute("transform", `translate(0 ${scrollY})`);
  element("merged").textContent = (merged ? `${merged} short slices are merged here. ` : "") +
      "Drag or Ctrl+wheel to zoom, Shift+wheel to pan, double-click to reset.";
}

function show(start, length) {
  span = Math.min(Math.max(length, 100), end);
  from = Math.min(Math.max(start, 0), end - span);
  draw();
}

function hover(event) {
  const track = tracks.find(track => event.pageY >= track.y && event.pageY < track.y + bar);
  const time = timeOf(event), isOnTrack = event.pageX >= left && !element("header").contains(event.target);
  const block = isOnTrack && track?.blocks?.find(block => block.start <= time && time < block.end);
  element("tip").setAttribute("display", block ? "inline" : "none");
  if (!block) return;
  const lines = [track.name];
  block.times.forEach((time, state) => lines.push(`${track.states[state].name} for ${label(time)}`));
  lines.push(`from ${label(block.start, (block.end - block.start) / 1000)}` +
             (block.isMerged ? `, ${block.slices} slices merged` : ""));
  const [frame, text] = element("tip").children;
  text.replaceChildren();
  lines.forEach(line => add(text, "tspan", {x: 6, dy: 15}, line));
  const boxWidth = text.getBBox().width + 12, boxHeight = 15 * lines.length + 7;
  frame.setAttribute("width", boxWidth);
  frame.setAttribute("height", boxHeight);
  const bottom = Math.min(root.height.baseVal.value, scrollY + innerHeight);
  const x = event.pageX + 12 + boxWidth < left + width ? event.pageX + 12 : event.pageX - 12 - boxWidth;
  element("tip").setAttribute("transform", `translate(${x} ${Math.min(event.pageY + 12, bottom - boxHeight - 1)})`);
}

addEventListener("mousedown", event => { if (event.button == 0) dragStart = timeOf(event); });
addEventListener("mousemove", event => {
  hover(event);
  if (dragStart === null) return;
  const ends = [pixelOf(dragStart), pixelOf(timeOf(event))];
  element("selection").setAttribute("x", left + Math.min(...ends));
  element("selection").setAttribute("width", Math.abs(ends[0] - ends[1]));
});
addEventListener("mouseup", event => {
  const length = dragStart === null ? 0 : Math.abs(timeOf(event) - dragStart);
  if (length > 3 * span / width) show(Math.min(dragStart, timeOf(event)), length);
  element("selection").setAttribute("width", 0);
  dragStart = null;
  hover(event);
});
addEventListener("dblclick", () => show(0, end));
addEventListener("wheel", event => {
  if (event.ctrlKey) {
    const time = timeOf(event), factor = Math.max(1.003 ** event.deltaY, 100 / span);
    show(time - (time - from) * factor, span * factor);
  } else if (event.shiftKey) {
    show(from + span * (event.deltaX + event.deltaY) / width, span);
  } else {
    return;
  }
  event.preventDefault();
  hover(event);
}, {passive: false});
addEventListener("scroll", draw);
addEventListener("resize", draw);
draw();
]]></script>
)js";

}  // namespace corescope
