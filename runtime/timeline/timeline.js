// The viewer of a timeline. It reads the lists that picture.cpp has written, takes the still
// drawing away, and builds a page that fills the window. Only the rows in view are ever drawn, and
// short slices are merged to the width of the window, so a large run draws as fast as a small one.
"use strict";

/**
 * @typedef {{name: string, colour: string, ink: string, isQuiet: boolean}} State
 * @typedef {{name: string, states: State[], tracks: Track[]}} Group
 * @typedef {{name: string, group: Group, slices: Slice[], labels: Set<number>}} Track
 * @typedef {{from: Track, start: number, to: Track, end: number}} Arrow
 * @typedef {{start: number, end: number}} Period
 * @typedef {{group: Group, track?: Track}} Row  A group's heading has no track.
 *
 * `merged` counts the slices that the file has merged into this one, and is 0 for a whole slice.
 * @typedef {Period & {state: number, label: number, merged: number}} Slice
 *
 * The time in each state and under each label, by their numbers.
 * @typedef {{times: number[], labels: Map<number, number>}} Totals
 *
 * Neighbouring slices that are drawn as one, or a single slice.
 * @typedef {Period & Totals & {slices: number, isMerged: boolean}} Block
 */

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const SHORTEST_VIEW = 100; // nanoseconds
const BLOCK_PIXELS = 2; // slices that fit in this width are drawn as one block
const SHARES_PIXELS = 70; // the column on the right, with each track's shares of the range

// ---- Reading the file

const root = document.documentElement;
// Otherwise a drag with Shift, which selects a range, also makes Chromium pull the whole page along.
root.setAttribute("zoomAndPan", "disable");
const run = { start: 0, end: Number(root.dataset.end) };
const mostArrows = Number(root.dataset.mostArrows); // more would hide the slices

/** @type {(parent: ParentNode, selector: string) => Element[]} */
const all = (parent, selector) => [...parent.querySelectorAll(selector)];
/** @type {(parent: ParentNode, selector: string) => string} */
const textIn = (parent, selector) => parent.querySelector(selector)?.textContent ?? "";

/** A long list is in several elements, and each item ends in the separator.
 * @type {(parent: ParentNode, selector: string, separator: string) => string[]} */
const listIn = (parent, selector, separator) =>
  all(parent, selector).flatMap((part) => (part.textContent ?? "").split(separator).slice(0, -1));

/** @type {(node: Element, group: Group) => Track} */
function readTrack(node, group) {
  /** @type {Track} */
  const track = { name: textIn(node, "title"), group, slices: [], labels: new Set() };
  let time = 0;
  for (const word of listIn(node, "metadata", " ")) {
    const [length, state, merged = 0, label = 0] = word.split(":").map(Number);
    time += length;
    if (state === undefined) continue;
    track.slices.push({ start: time - length, end: time, state, label, merged });
    if (label !== 0) track.labels.add(label);
  }
  return track;
}

/** @type {(node: Element, legend: Element) => Group} */
function readGroup(node, legend) {
  /** @type {Group} */
  const group = { name: textIn(node, "text"), states: [], tracks: [] };
  for (const swatch of legend.querySelectorAll("rect")) {
    const { number, state = "", ink = "", quiet } = swatch.dataset;
    const colour = swatch.getAttribute("fill") ?? "";
    group.states[Number(number)] = { name: state, colour, ink, isQuiet: quiet === "true" };
  }
  group.tracks = all(node, ".track").map((track) => readTrack(track, group));
  return group;
}

const legends = all(root, ".legend");
const groups = all(root, ".map").map((node, index) => readGroup(node, legends[index]));
const tracks = groups.flatMap((group) => group.tracks);
const labels = listIn(root, "#labels metadata", "\n");
/** @type {Arrow[]} */
const arrows = listIn(root, "#arrows metadata", " ").map((word) => {
  const [from, start, to, length] = word.split(",").map(Number);
  return { from: tracks[from], start, to: tracks[to], end: start + length };
});
const title = textIn(root, "#header .title");
const remarks = all(root, ".remark").map((remark) => remark.textContent ?? "");
const hasMergedSlices = tracks.some((track) => track.slices.some((slice) => slice.merged > 0));

// ---- Adding up

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
/** @type {(period: Period) => number} */
const lengthOf = (period) => period.end - period.start;
/** @type {(times: number[]) => number} */
const sum = (times) => times.reduce((total, time) => total + time, 0);

/** The index of the first slice that ends after this time.
 * @type {(slices: Slice[], time: number) => number} */
function firstAfter(slices, time) {
  let low = 0;
  for (let high = slices.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (slices[middle].end <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(totals: Totals, slice: Slice, time: number) => void} */
function addTime(totals, { state, label }, time) {
  totals.times[state] = (totals.times[state] ?? 0) + time;
  if (label !== 0) totals.labels.set(label, (totals.labels.get(label) ?? 0) + time);
}

/** A slice that reaches beyond the range counts with the part that is inside.
 * @type {(some: Track[], range: Period) => Totals} */
function totalsOf(some, { start, end }) {
  /** @type {Totals} */
  const totals = { times: [], labels: new Map() };
  for (const { slices } of some) {
    for (let i = firstAfter(slices, start); i < slices.length && slices[i].start < end; i++) {
      addTime(totals, slices[i], Math.min(slices[i].end, end) - Math.max(slices[i].start, start));
    }
  }
  return totals;
}

/** @type {(track: Track, range: Period, longest: number) => Block[]} */
function blocksOf({ slices }, range, longest) {
  const blocks = [];
  let i = firstAfter(slices, range.start);
  while (i < slices.length && slices[i].start < range.end) {
    const { start, end } = slices[i];
    /** @type {Block} */
    const block = { start, end, times: [], labels: new Map(), slices: 0, isMerged: false };
    do {
      const slice = slices[i++];
      addTime(block, slice, lengthOf(slice));
      block.end = slice.end;
      block.isMerged ||= block.slices > 0 || slice.merged > 0;
      block.slices += slice.merged || 1;
    } while (i < slices.length && slices[i].end - start <= longest);
    blocks.push(block);
  }
  return blocks;
}

/** The labels with the most time first, each with that time.
 * @type {(totals: Totals) => [number, number][]} */
const longestLabels = (totals) => [...totals.labels].sort((one, other) => other[1] - one[1]);

// ---- Text

/** @type {[number, string][]} */
const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];

/** Shows a time in the unit that suits it, down to about `precision` nanoseconds.
 * @type {(time: number, precision?: number) => string} */
function timeText(time, precision = time / 1000) {
  const [unit, name] = UNITS.find(([size]) => time >= size) ?? [1, "ns"];
  const digits = Math.max(0, Math.ceil(Math.log10(unit / Math.max(precision, 1))));
  return `${Number((time / unit).toFixed(digits))} ${name}`;
}

/** @type {(name: string, time: number, whole: number) => string} */
const shareText = (name, time, whole) => `${name} ${timeText(time)} (${((100 * time) / whole).toFixed(1)}%)`;

const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
ruler.font = "12px sans-serif";
/** @type {(text: string) => number} */
const widthOf = (text) => ruler.measureText(text).width;

/** The text, or its start and an ellipsis, or nothing if hardly a letter fits.
 * @type {(text: string, pixels: number) => string} */
function fitted(text, pixels) {
  if (widthOf(text) <= pixels) return text;
  const letters = [...text].slice(0, pixels / 3);
  while (letters.length >= 2 && widthOf(`${letters.join("")}…`) > pixels) letters.pop();
  return letters.length >= 2 ? `${letters.join("")}…` : "";
}

// ---- The page

/** @typedef {(parent: Element, tag: string, attributes?: Record<string, string | number>, text?: string) => Element} Adder */

/** @type {(namespace: string) => Adder} */
const adderFor = (namespace) => (parent, tag, attributes = {}, text = "") => {
  const node = parent.appendChild(document.createElementNS(namespace, tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
};
const addSvg = adderFor(SVG);
const addHtml = adderFor(HTML);

document.getElementById("still")?.remove();
root.removeAttribute("viewBox");
root.setAttribute("width", "100%");
root.setAttribute("height", "100%");

const viewer = addHtml(addSvg(root, "foreignObject", { width: "100%", height: "100%" }), "div", { id: "viewer" });
const topBar = addHtml(viewer, "div", { id: "toolbar" });
addHtml(topBar, "span", { class: "title" }, title);
addHtml(topBar, "span", { class: "note" }, "Drag or Ctrl+wheel to zoom, Shift+drag to select, Shift+wheel to pan");
const search = /** @type {HTMLInputElement} */ (
  addHtml(topBar, "input", { id: "search", type: "search", placeholder: "Search tracks and labels" })
);
const reset = addHtml(topBar, "button", { id: "reset" }, "Reset");
const summary = addHtml(viewer, "div", { id: "summary" });
for (const remark of remarks) addHtml(summary, "div", { class: "remark" }, remark);
const statusLine = addHtml(summary, "div", { id: "status" });
const rangeText = addHtml(statusLine, "span", { id: "range" });
const hiddenText = addHtml(statusLine, "span", { id: "hidden", class: "note" });
const totalsBox = addHtml(summary, "div");
const axis = addSvg(viewer, "svg", { id: "axis", height: 20 });
const scroller = /** @type {HTMLElement} */ (addHtml(viewer, "div", { id: "scroller" }));
const plot = addSvg(scroller, "svg");
const grid = addSvg(plot, "path", { class: "grid" });
const rowLayer = addSvg(plot, "g");
const arrowLayer = addSvg(plot, "g");
const hoverLayer = addSvg(plot, "g");
const selectionBox = addSvg(plot, "rect", { id: "selection", height: "100%" });
const tip = /** @type {HTMLElement} */ (addHtml(viewer, "div", { id: "tip" }));

// ---- What is shown

/** @type {Period} */
let view = run;
/** @type {Period | undefined} */
let selection;
/** @type {Row[]} */
let rows = [];
/** @type {Map<Track, number>} */
let rowOf = new Map();
/** The labels that match the search. @type {Set<number>} */
let foundLabels = new Set();
/** @type {Map<Track, Block[]>} */
const drawnBlocks = new Map();

const widestName = Math.max(0, ...tracks.map((track) => widthOf(track.name)));
const layout = { left: 0, width: 1, row: 20 }; // in pixels: where the slices are, and a row's height

/** @type {(text: string) => boolean} */
const isFound = (text) => text.toLowerCase().includes(search.value.trim().toLowerCase());
const totalledRange = () => selection ?? view;
/** @type {(time: number) => number} */
const pixelOf = (time) => layout.left + layout.width * clamp((time - view.start) / lengthOf(view), 0, 1);
/** @type {(event: MouseEvent) => number} */
const timeAt = (event) => view.start + lengthOf(view) * clamp((event.clientX - layout.left) / layout.width, 0, 1);

function chooseRows() {
  const isSearching = search.value.trim() !== "";
  foundLabels = new Set(isSearching ? [...labels.keys()].filter((label) => isFound(labels[label])) : []);
  rows = groups.flatMap((group) => {
    const found = group.tracks.filter(
      (track) => isFound(track.name) || [...track.labels].some((label) => foundLabels.has(label)),
    );
    return found.length === 0 ? [] : [{ group }, ...found.map((track) => ({ group, track }))];
  });
  rowOf = new Map(rows.flatMap(({ track }, index) => (track ? [[track, index]] : [])));
}

// A few rows grow to use the window's height.
function lay() {
  layout.left = Math.min(Math.max(widestName, 60) + 30, innerWidth * 0.3);
  layout.width = Math.max(scroller.clientWidth - layout.left - SHARES_PIXELS - 20, 1);
  layout.row = clamp(Math.floor(scroller.clientHeight / (rows.length || 1)), 20, 48);
  plot.setAttribute("height", String(Math.max(rows.length * layout.row, scroller.clientHeight - 1)));
}

// ---- Drawing

function drawTotals() {
  const range = totalledRange();
  const [start, end] = [range.start, range.end].map((time) => timeText(time, lengthOf(range) / 1000));
  const isWhole = lengthOf(range) === lengthOf(run);
  const when = isWhole ? "the whole run" : `${timeText(lengthOf(range))}, from ${start} to ${end}`;
  const where = rowOf.size < tracks.length ? `, on ${rowOf.size} of ${tracks.length} tracks` : "";
  rangeText.textContent = `${hasMergedSlices && !isWhole ? "Rough totals" : "Totals"} of ${when}${where}`;

  totalsBox.replaceChildren();
  for (const group of groups) {
    const totals = totalsOf(group.tracks.filter((track) => rowOf.has(track)), range);
    const whole = sum(totals.times);
    const line = addHtml(totalsBox, "div", { class: "totals" });
    addHtml(line, "span", { class: "title" }, group.name);
    group.states.forEach(({ name, colour }, state) => {
      const item = addHtml(line, "span");
      addHtml(item, "i", { style: `background: ${colour}` });
      item.append(shareText(name, totals.times[state] ?? 0, whole || 1));
    });
    // In a file with merged slices, those have lost their labels.
    if (hasMergedSlices || group.tracks.every((track) => track.labels.size === 0)) continue;
    const longest = longestLabels(totals).filter(([label]) => foundLabels.size === 0 || foundLabels.has(label));
    const items = longest.slice(0, 8).map(([label, time]) => `${labels[label]}: ${timeText(time)}`);
    addHtml(totalsBox, "div", { class: "labels" }, `Longest labels: ${items.join("  ·  ") || "none"}`);
  }
}

// Ticks stand at multiples of 1, 2 or 5 times a power of ten.
function drawAxis() {
  const least = Math.max((lengthOf(view) * 110) / layout.width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
  let lines = "";
  axis.replaceChildren();
  for (let time = Math.ceil(view.start / step) * step; time <= view.end; time += step) {
    addSvg(axis, "text", { x: pixelOf(time), y: 11 }, time ? timeText(time, step) : "0");
    addSvg(axis, "path", { d: `M${pixelOf(time)} 14v6` });
    lines += `M${pixelOf(time)} 0V${plot.getAttribute("height")}`;
  }
  grid.setAttribute("d", lines);
}

/** Slices of one state are shaded by their labels, so that neighbours differ. On a track that the
 * search has found by its labels, the other slices fade.
 * @type {(block: Block, isFoundByLabel: boolean) => number} */
function opacityOf(block, isFoundByLabel) {
  if (isFoundByLabel) return [...block.labels.keys()].some((label) => foundLabels.has(label)) ? 1 : 0.15;
  return block.labels.size === 0 ? 1 : 1 - 0.12 * ((longestLabels(block)[0][0] - 1) % 4);
}

/** @type {(node: Element, track: Track, height: number) => void} */
function drawSlices(node, track, height) {
  const { states } = track.group;
  const blocks = blocksOf(track, view, (lengthOf(view) * BLOCK_PIXELS) / layout.width);
  drawnBlocks.set(track, blocks);
  const [quiet, others, texts] = [1, 2, 3].map(() => addSvg(node, "g"));
  const isFoundByLabel = !isFound(track.name);
  /** One path holds all rectangles of one look. @type {Map<string, {state: State, opacity: number, d: string}>} */
  const paths = new Map();
  for (const block of blocks) {
    const x = pixelOf(block.start);
    const pixels = pixelOf(block.end) - x;
    const opacity = opacityOf(block, isFoundByLabel);
    // A hairline parts labelled slices, and a brief slice between two long sleeps must still show.
    const width = block.labels.size > 0 && pixels > 4 ? pixels - 1 : Math.max(pixels, 0.5);
    let y = 0;
    block.times.forEach((time, number) => {
      const state = states[number];
      const share = (height * time) / lengthOf(block);
      const path = paths.get(`${number} ${opacity}`) ?? { state, opacity, d: "" };
      path.d += `M${x.toFixed(2)} ${y.toFixed(2)}h${width.toFixed(2)}v${share.toFixed(2)}H${x.toFixed(2)}z`;
      paths.set(`${number} ${opacity}`, path);
      y += share;
      if (pixels < 24 || block.isMerged) return;
      const [label] = block.labels.keys();
      const name = state.isQuiet || widthOf(state.name) > pixels - 6 ? "" : state.name;
      const text = label ? fitted(labels[label], pixels - 6) : name;
      const fill = opacity < 0.5 ? "#999" : state.ink;
      if (text) addSvg(texts, "text", { x: x + 3, y: height / 2 + 4, fill }, text);
    });
  }
  for (const { state, opacity, d } of paths.values()) {
    addSvg(state.isQuiet ? quiet : others, "path", { d, fill: state.colour, "fill-opacity": opacity });
  }
}

/** @type {(node: Element, track: Track, height: number) => void} */
function drawShares(node, track, height) {
  let x = layout.left + layout.width + 12;
  totalsOf([track], totalledRange()).times.forEach((time, state) => {
    const width = (SHARES_PIXELS * time) / lengthOf(totalledRange());
    addSvg(node, "rect", { x, y: height / 2 - 4, width, height: 8, fill: track.group.states[state].colour });
    x += width;
  });
}

/** @type {(layer: Element, arrow: Arrow, kind: string) => void} */
function drawArrow(layer, { from, start, to, end }, kind) {
  const [tail, head] = [from, to].map((track) => ((rowOf.get(track) ?? 0) + 0.5) * layout.row);
  // Where an end is out of view, the line leaves the view at its true slope.
  const points = [start, end].map((time, isHead) => {
    const along = start === end ? isHead : (clamp(time, view.start, view.end) - start) / (end - start);
    return `${pixelOf(time)} ${tail + (head - tail) * along}`;
  });
  const isCut = end < view.start || end > view.end;
  addSvg(layer, "path", { class: isCut ? `${kind} cut` : kind, d: `M${points.join("L")}` });
}

/** @type {(range: Period) => Arrow[]} */
const arrowsIn = (range) =>
  arrows.filter(
    ({ from, start, to, end }) =>
      Math.max(start, end) >= range.start && Math.min(start, end) <= range.end && rowOf.has(from) && rowOf.has(to),
  );

function drawRows() {
  const first = Math.floor(scroller.scrollTop / layout.row);
  const inView = rows.slice(first, first + Math.ceil(scroller.clientHeight / layout.row) + 1);
  const height = layout.row - 4;
  for (const layer of [rowLayer, arrowLayer, hoverLayer]) layer.replaceChildren();
  drawnBlocks.clear();
  inView.forEach(({ group, track }, index) => {
    const transform = `translate(0 ${(first + index) * layout.row + 2})`;
    const node = addSvg(rowLayer, "g", { class: track ? "track" : "map", transform });
    const y = height / 2 + 4;
    if (!track) return void addSvg(node, "text", { class: "title", x: 10, y }, group.name);
    addSvg(node, "text", { class: "name", x: 18, y }, fitted(track.name, layout.left - 24));
    drawSlices(addSvg(node, "g", { class: "drawing" }), track, height);
    drawShares(node, track, height);
  });

  const near = arrowsIn(view).filter(({ from, to }) => drawnBlocks.has(from) || drawnBlocks.has(to));
  if (near.length <= mostArrows) for (const arrow of near) drawArrow(arrowLayer, arrow, "arrow");
  const merged = sum([...drawnBlocks.values()].flat().map((block) => (block.isMerged ? block.slices : 0)));
  const hidden = [merged > 0 && `${merged} short slices`, near.length > mostArrows && `${near.length} arrows`];
  hiddenText.textContent = hidden.some(Boolean) ? `Zoom in to see ${hidden.filter(Boolean).join(" and ")}` : "";
}

function draw() {
  drawTotals();
  lay();
  drawAxis();
  drawRows();
  selectionBox.setAttribute("x", String(selection ? pixelOf(selection.start) : 0));
  selectionBox.setAttribute("width", String(selection ? pixelOf(selection.end) - pixelOf(selection.start) : 0));
}

// ---- The mouse and the keyboard

/** @type {(group: Group, totals: Totals, say: (state: string, time: number) => string) => string[]} */
function linesOf(group, totals, say) {
  const states = totals.times.flatMap((time, state) => [say(group.states[state].name, time)]);
  const longest = hasMergedSlices ? [] : longestLabels(totals).slice(0, 5);
  return [...states, ...longest.map(([label, time]) => `${labels[label]}: ${timeText(time)}`)];
}

/** Also draws the arrows that start or end in the block, which may be among too many to show.
 * @type {(track: Track, block: Block) => string[]} */
function describeBlock(track, block) {
  const start = `from ${timeText(block.start, lengthOf(block) / 1000)}`;
  /** @type {(state: string, time: number) => string} */
  const say = (state, time) => `${state} for ${timeText(time)}`;
  if (block.isMerged) return [...linesOf(track.group, block, say), `${start}, ${block.slices} slices merged`];

  /** @type {(time: number) => boolean} */
  const isInside = (time) => time >= block.start && time < block.end;
  const near = arrowsIn(block);
  const incoming = near.filter(({ to, end }) => to === track && isInside(end));
  const outgoing = near.filter(({ from, start }) => from === track && isInside(start));
  for (const arrow of [...incoming, ...outgoing].slice(0, mostArrows)) drawArrow(hoverLayer, arrow, "arrow hovered");
  return [
    ...[...block.labels.keys()].map((label) => labels[label]),
    ...block.times.flatMap((time, state) => [say(track.group.states[state].name, time)]),
    start,
    ...incoming.slice(0, 3).map(({ from }) => `← ${from.name}`),
    ...outgoing.slice(0, 3).map(({ to }) => `→ ${to.name}`),
  ];
}

/** Over a track's slices this describes the one under the mouse, and beside them the whole track.
 * @type {(track: Track, event: MouseEvent) => string[]} */
function describe(track, event) {
  if (event.clientX < layout.left || event.clientX > layout.left + layout.width) {
    const totals = totalsOf([track], totalledRange());
    return [track.name, ...linesOf(track.group, totals, (state, time) => shareText(state, time, sum(totals.times)))];
  }
  const time = timeAt(event);
  const block = drawnBlocks.get(track)?.find(({ start, end }) => start <= time && time < end);
  return block ? [track.name, ...describeBlock(track, block)] : [];
}

/** @type {(event: MouseEvent) => void} */
function hover(event) {
  hoverLayer.replaceChildren();
  const row = rows[Math.floor((event.clientY - plot.getBoundingClientRect().top) / layout.row)];
  const isOnPlot = event.clientY >= scroller.getBoundingClientRect().top;
  tip.textContent = isOnPlot && row?.track ? describe(row.track, event).join("\n") : "";
  tip.style.left = "0"; // where it has room to take its own width
  const fitsRight = event.clientX + 14 + tip.offsetWidth < innerWidth;
  tip.style.left = `${Math.max(event.clientX + (fitsRight ? 14 : -14 - tip.offsetWidth), 0)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
}

/** @type {(start: number, length: number) => void} */
function show(start, length) {
  const span = Math.min(Math.max(length, SHORTEST_VIEW), run.end);
  const from = clamp(start, 0, run.end - span);
  view = { start: from, end: from + span };
  draw();
}

function showAll() {
  selection = undefined;
  show(0, run.end);
}

function applySearch() {
  chooseRows();
  scroller.scrollTop = 0;
  draw();
}

function resetAll() {
  search.value = "";
  chooseRows();
  showAll();
}

/** The time at which the button went down. @type {number | undefined} */
let dragStart;

scroller.addEventListener("mousedown", (event) => {
  const isOnScrollbar = event.clientX >= scroller.clientWidth;
  if (event.button === 0 && !isOnScrollbar) dragStart = timeAt(event);
});

addEventListener("mousemove", (event) => {
  if (dragStart === undefined) return hover(event);
  const [start, end] = [Math.min(dragStart, timeAt(event)), Math.max(dragStart, timeAt(event))];
  selection = pixelOf(end) - pixelOf(start) > 3 ? { start, end } : undefined;
  tip.textContent = "";
  draw();
});

addEventListener("mouseup", (event) => {
  if (dragStart === undefined) return;
  const dragged = Math.abs(pixelOf(timeAt(event)) - pixelOf(dragStart)) > 3 ? selection : undefined;
  dragStart = undefined;
  if (dragged && event.shiftKey) return;
  // A plain click draws nothing anew, since a double click needs its target to stay.
  if (!selection) return;
  selection = undefined;
  show((dragged ?? view).start, lengthOf(dragged ?? view));
});

/** @type {(event: WheelEvent) => void} */
function turnWheel(event) {
  if (!event.ctrlKey && !event.shiftKey) return;
  event.preventDefault();
  const span = lengthOf(view);
  if (event.ctrlKey) {
    const time = timeAt(event);
    const factor = Math.max(1.003 ** event.deltaY, SHORTEST_VIEW / span);
    show(time - (time - view.start) * factor, span * factor);
  } else {
    show(view.start + (span * (event.deltaX + event.deltaY)) / layout.width, span);
  }
  hover(event);
}

addEventListener("wheel", turnWheel, { passive: false });
addEventListener("keydown", (event) => {
  if (event.key === "Escape") resetAll();
  if (event.target === search || !(event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey)))) return;
  event.preventDefault();
  search.focus();
});
addEventListener("resize", draw);
scroller.addEventListener("dblclick", showAll);
scroller.addEventListener("scroll", drawRows);
scroller.addEventListener("mouseleave", () => tip.replaceChildren());
search.addEventListener("input", applySearch);
reset.addEventListener("click", resetAll);
applySearch();
