// The viewer of a heat map. heat_picture.cpp has drawn the panels; this adds the details of the cell
// under the pointer, zooming into a range of time, and a search among the panels.
"use strict";

/**
 * @typedef {[column: number, row: number, count: number]} Cell
 *
 * @typedef {object} MapData
 * @property {string[]} rows The buckets, from the top down.
 * @property {[start: number, end: number][]} columns In seconds.
 * @property {Cell[][]} panels
 *
 * @typedef {{element: Element, map: MapData, cells: Cell[]}} Panel
 */

/** @type {{seconds: number, headerHeight: number, panelHeight: number, maps: MapData[]}} */
const data = JSON.parse(select(document, "#data").textContent ?? "");
const panelElements = document.querySelectorAll(".panel");
/** @type {Panel[]} */
const panels = data.maps
  .flatMap((map) => map.panels.map((cells) => ({ map, cells })))
  .map((panel, index) => ({ ...panel, element: panelElements[index] }));

const header = select(document, "#header");
const details = select(document, "#details");
const hint = "Point at a cell for its count. Drag across a range of time to zoom in.";
const marker = svg("rect", { id: "marker" });
let view = { from: 0, to: data.seconds };
/** @type {{time: number, x: number} | null} */
let dragStart = null;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function select(parent, selector) {
  const element = parent.querySelector(selector);
  if (!element) throw new Error(`the picture has no ${selector}`);
  return element;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => Element} */
function svg(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.textContent = text;
  return set(element, attributes);
}

/** @param {string} tag */
const html = (tag) => document.createElementNS("http://www.w3.org/1999/xhtml", tag);

/** @param {Cell[]} cells */
const sum = (cells) => cells.reduce((total, [, , count]) => total + count, 0);

// Zooming.

/** Up to a dozen ticks, in steps of 1, 2 or 5 times a power of ten. */
function ticks() {
  const span = view.to - view.from;
  const power = 10 ** Math.floor(Math.log10(span / 12));
  const step = power * ([1, 2, 5].find((factor) => span / (power * factor) <= 12) ?? 10);
  const elements = [];
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; tick++) {
    const x = `${(100 * (tick * step - view.from)) / span}%`;
    const label = `${Number((tick * step).toPrecision(10))} s`;
    elements.push(svg("line", { x1: x, x2: x, y2: 4 }), svg("text", { x, y: 17 }, label));
  }
  return elements;
}

/**
 * Draws the histogram of the columns that are in view.
 * @param {Panel} panel
 */
function drawTotals({ element, map, cells }) {
  const inView = cells.filter(
    ([column]) => map.columns[column][1] > view.from && map.columns[column][0] < view.to,
  );
  const sums = map.rows.map(() => 0);
  for (const [, row, count] of inView) sums[row] += count;
  const largest = Math.max(...sums);
  const bars = sums.map((count, row) => (count > 0 ? `M0 ${row}.1H${count / largest}v.8H0z` : ""));
  set(select(element, ".totals path"), { d: bars.join("") });
  const isWholeRun = view.from === 0 && view.to === data.seconds;
  select(element, ".count").textContent =
    `${sum(inView).toLocaleString("en")} in ${isWholeRun ? "all" : "view"}`;
}

/** @type {(from: number, to: number) => void} */
function zoom(from, to) {
  view = { from, to };
  for (const panel of panels) {
    set(select(panel.element, ".cells"), {
      viewBox: `${from} 0 ${to - from} ${panel.map.rows.length}`,
    });
    select(panel.element, ".axis").replaceChildren(...ticks());
    drawTotals(panel);
  }
}

/**
 * Widens a range of time to whole columns, since a part of a column has no count of its own.
 * @type {(map: MapData, one: number, other: number) => [number, number] | null}
 */
function wholeColumns(map, one, other) {
  const touched = map.columns.filter(
    ([start, end]) => end > Math.min(one, other) && start < Math.max(one, other),
  );
  return touched.length > 0 ? [touched[0][0], touched[touched.length - 1][1]] : null;
}

// Pointing.

/** @type {(panel: Panel, event: MouseEvent) => {time: number, row: number}} */
function placeOf({ element, map }, event) {
  const plot = select(element, ".plot").getBoundingClientRect();
  const across = Math.min(Math.max((event.clientX - plot.left) / plot.width, 0), 1);
  const row = Math.floor(((event.clientY - plot.top) / plot.height) * map.rows.length);
  return {
    time: view.from + across * (view.to - view.from),
    row: Math.min(Math.max(row, 0), map.rows.length - 1),
  };
}

function showNothing() {
  marker.remove();
  details.textContent = hint;
}

/** @type {(range: [number, number]) => string} */
function timeText([start, end]) {
  const digits = Math.min(Math.max(Math.ceil(-Math.log10(end - start)) + 1, 1), 9);
  return `${start.toFixed(digits)} s to ${end.toFixed(digits)} s`;
}

/** @type {(panel: Panel, time: number, row: number) => void} */
function showCell({ element, map, cells }, time, row) {
  const column = map.columns.findIndex(([start, end]) => start <= time && time < end);
  if (column < 0) return showNothing();
  const [start, end] = map.columns[column];
  const ofColumn = cells.filter((cell) => cell[0] === column);
  const count = sum(ofColumn.filter((cell) => cell[1] === row));
  const total = sum(ofColumn);
  const share = ((100 * count) / (total || 1)).toFixed(2);
  details.textContent =
    `${timeText([start, end])}     ${map.rows[row]}: ` +
    `${count.toLocaleString("en")} of ${total.toLocaleString("en")} (${share}%)`;
  select(element, ".cells").append(
    set(marker, { class: "", x: start, width: end - start, y: row, height: 1 }),
  );
}

/** @type {(panel: Panel, range: [number, number] | null) => void} */
function showRange({ element, map }, range) {
  if (!range) return showNothing();
  details.textContent = timeText(range);
  const [start, end] = range;
  select(element, ".cells").append(
    set(marker, { class: "range", x: start, width: end - start, y: 0, height: map.rows.length }),
  );
}

for (const panel of panels) {
  const plot = /** @type {SVGElement} */ (select(panel.element, ".plot"));
  plot.onpointerdown = (event) => {
    if (event.button !== 0) return;
    dragStart = { time: placeOf(panel, event).time, x: event.clientX };
    plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = (event) => {
    const { time, row } = placeOf(panel, event);
    if (dragStart) showRange(panel, wholeColumns(panel.map, dragStart.time, time));
    else showCell(panel, time, row);
  };
  plot.onpointerup = (event) => {
    const isDrag = dragStart && Math.abs(event.clientX - dragStart.x) > 3;
    const range =
      isDrag && dragStart && wholeColumns(panel.map, dragStart.time, placeOf(panel, event).time);
    if (range) zoom(...range);
    dragStart = null;
    showNothing();
  };
  plot.onpointerleave = showNothing;
}

// The controls.

const searchField = /** @type {HTMLInputElement} */ (
  set(html("input"), { id: "search", type: "search", placeholder: "Search the keys" })
);
const resetButton = set(html("button"), {
  id: "reset",
  title: "Zoom out and clear the search (Esc)",
});

/** Keeps only the panels whose names have the text. */
function search() {
  const text = searchField.value.toLowerCase();
  let top = data.headerHeight;
  for (const { element } of panels) {
    const matches = select(element, ".name").textContent?.toLowerCase().includes(text);
    set(element, { display: matches ? "inline" : "none", transform: `translate(0 ${top})` });
    if (matches) top += data.panelHeight;
  }
  set(document.documentElement, { height: top });
}

function reset() {
  searchField.value = "";
  search();
  zoom(0, data.seconds);
}

resetButton.textContent = "Reset";
resetButton.addEventListener("click", reset);
searchField.oninput = search;
window.onkeydown = (event) => {
  if (event.key === "Escape") reset();
};
window.onscroll = () => set(header, { transform: `translate(0 ${window.scrollY})` });

const controls = set(html("div"), { id: "controls" });
controls.append(...(panels.length > 1 ? [searchField] : []), resetButton);
header.appendChild(svg("foreignObject", { x: "60%", width: "40%", height: 32 })).append(controls);
showNothing();
zoom(0, data.seconds);
