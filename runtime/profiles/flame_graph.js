// The viewer of a flame graph. It replaces the still picture with a page that fills the window.
//
// The profile is a list of stacks, and a box stands for all stacks that begin with the same frames.
// To turn the graph over, or to hide frames, the viewer rewrites each stack and groups them again.
// The boxes on top of a box are worked out only when it is wide enough to draw, so a large profile
// stays quick.
"use strict";

/**
 * @typedef {object} Profile What flame_picture.cpp writes.
 * @property {string} unit
 * @property {string} losses
 * @property {boolean} hasBase
 * @property {[name: string, origin: Origin, colour: string][]} frames
 * @property {number[][]} stacks Each has its weight, its weight in the base, how many frames it
 *     shares with the stack before it, and then the numbers of its other frames.
 *
 * @typedef {"label" | "user" | "interpreter" | "interpreted" | "kernel"} Origin
 * @typedef {{name: string, origin: Origin, colour: string, matches: boolean}} Frame
 * @typedef {{now: number, before: number}} Weights
 * @typedef {Weights & {frames: Frame[]}} Stack
 *
 * @typedef {object} Box
 * @property {Frame} frame
 * @property {Box | null} parent
 * @property {number} depth 0 for the root
 * @property {Stack[]} stacks
 * @property {Weights} total
 * @property {Box[]} [children]
 */

// In pixels.
const rowHeight = 18;
const narrowestBox = 1;
const narrowestLabel = 30;

/** @type {Profile} */
const profile = JSON.parse(document.getElementById("data")?.textContent ?? "");
/** @type {Frame[]} */
const allFrames = profile.frames.map(([name, origin, colour]) => ({
  name,
  origin,
  colour,
  matches: false,
}));
const allStacks = readStacks();
const grandTotal = sum(allStacks).now;

function readStacks() {
  /** @type {Frame[]} */
  let frames = [];
  return profile.stacks.map(([now, before, shared, ...rest]) => {
    frames = frames.slice(0, shared).concat(rest.map((number) => allFrames[number]));
    return { now, before, frames };
  });
}

/** @param {Weights[]} parts */
function sum(parts) {
  const total = { now: 0, before: 0 };
  for (const part of parts) {
    total.now += part.now;
    total.before += part.before;
  }
  return total;
}

// The page.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function html(tag, properties, ...children) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  element.append(...children);
  return Object.assign(/** @type {HTMLElementTagNameMap[Tag]} */ (element), properties);
}

const switches = html("div", { className: "bar" });

/**
 * @param {string} text
 * @param {string} explanation
 * @param {boolean} isOffered
 */
function addSwitch(text, explanation, isOffered) {
  const input = html("input", { type: "checkbox", onchange: regroup });
  if (isOffered) switches.append(html("label", { title: explanation }, input, text));
  return input;
}

/** @param {Origin} origin */
const hasOrigin = (origin) => allFrames.some((frame) => frame.origin === origin);

const legend = html("div", { id: "legend" });
switches.append(legend);
const turnOver = addSwitch(
  "Turn over",
  "Show the hottest functions, and under each its callers",
  true,
);
const hideInterpreter = addSwitch(
  "Hide the interpreter",
  "Hide its native frames",
  hasOrigin("interpreted"),
);
const hideKernel = addSwitch(
  "Hide the kernel",
  "Count its frames as their caller's own",
  hasOrigin("kernel"),
);
const baseWidths = addSwitch(
  "Widths of the base",
  "Show also what has gone since",
  profile.hasBase,
);

const searchField = html("input", {
  id: "search",
  type: "search",
  placeholder: "Search",
  oninput: search,
});
const matched = html("span", { id: "matched" });
const resetButton = html(
  "button",
  { id: "reset", title: "Zoom out and clear the search (Esc)", onclick: reset },
  "Reset",
);
const graph = html("div", { id: "graph" });
const scroller = html("div", { id: "scroller" }, graph);
const nameLine = html("div", { id: "name" });
const numbersLine = html("div", { id: "numbers" });

function replaceStillPicture() {
  const title = document.querySelector("#still .title")?.textContent ?? "";
  for (const entry of document.querySelectorAll("#still .legend tspan")) {
    const copy = html("span", {}, entry.textContent ?? "");
    copy.style.color = entry.getAttribute("fill") ?? "";
    legend.append(copy);
  }
  if (profile.losses)
    legend.after(html("span", { id: "losses", title: profile.losses }, "Some data was lost"));

  const svg = document.documentElement;
  const holder = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
  for (const element of [svg, holder]) {
    element.setAttribute("width", "100%");
    element.setAttribute("height", "100%");
  }
  svg.removeAttribute("viewBox");
  const heading = html(
    "div",
    { className: "bar" },
    html("div", { id: "title" }, title),
    matched,
    searchField,
    resetButton,
  );
  const details = html("div", { id: "details" }, nameLine, numbersLine);
  holder.append(html("div", { id: "viewer" }, heading, switches, scroller, details));
  document.getElementById("still")?.replaceWith(holder);
}

// From stacks to boxes.

/**
 * Leaves out the native frames that lead to the innermost interpreted one. Of those that it calls,
 * the interpreter's own go too, while a library's stay.
 * @param {Frame[]} frames
 */
function withoutInterpreter(frames) {
  const innermost = frames.findLastIndex((frame) => frame.origin === "interpreted");
  if (innermost < 0) return frames;
  return frames.filter(
    ({ origin }, index) => origin !== "interpreter" && (origin !== "user" || index > innermost),
  );
}

/** @param {Stack} stack */
function asShown(stack) {
  let frames = stack.frames;
  if (hideInterpreter.checked) frames = withoutInterpreter(frames);
  if (hideKernel.checked) frames = frames.filter((frame) => frame.origin !== "kernel");
  if (turnOver.checked) frames = [...frames].reverse();
  return { ...stack, frames };
}

/** @returns {Box} */
function makeRoot() {
  const stacks = allStacks.map(asShown);
  /** @type {Frame} */
  const frame = { name: "all", origin: "label", colour: "#d0d0d0", matches: false };
  return { frame, parent: null, depth: 0, stacks, total: sum(stacks) };
}

/** @param {Weights} weights */
const widthOf = (weights) => (baseWidths.checked ? weights.before : weights.now);

/**
 * In the order of their names, so that a function keeps its place from one profile to the next. In
 * a graph that is turned over, the widest comes first.
 * @param {Box} box
 */
function childrenOf(box) {
  if (box.children) return box.children;
  /** @type {Map<Frame, Stack[]>} */
  const groups = new Map();
  for (const stack of box.stacks) {
    const frame = stack.frames[box.depth];
    if (frame && !groups.get(frame)?.push(stack)) groups.set(frame, [stack]);
  }
  box.children = [...groups].map(([frame, stacks]) => ({
    frame,
    parent: box,
    depth: box.depth + 1,
    stacks,
    total: sum(stacks),
  }));
  box.children.sort((one, other) => (one.frame.name < other.frame.name ? -1 : 1));
  if (turnOver.checked)
    box.children.sort((one, other) => widthOf(other.total) - widthOf(one.total));
  return box.children;
}

// Drawing.

let root = makeRoot();
let focused = root;
/** @type {WeakMap<EventTarget, Box | Box[]>} A list is of neighbours that are too narrow to draw. */
const drawn = new WeakMap();

/**
 * The same scale as in flame_picture.cpp.
 * @param {Weights} weights
 */
function colourOfChange({ now, before }) {
  const strength = Math.sqrt(Math.min(1, Math.abs(now - before) / (grandTotal || 1) / 0.2));
  const full = now > before ? [255, 105, 90] : [90, 155, 255];
  return `rgb(${full.map((channel) => Math.round(232 + (channel - 232) * strength)).join(", ")})`;
}

/**
 * Whether the box's frame matches the search, or one that lies beyond it.
 * @param {Box} box
 */
function leadsToMatch(box) {
  return box.stacks.some(({ frames }) =>
    frames.some((frame, index) => frame.matches && index >= box.depth - 1),
  );
}

function draw() {
  scroller.classList.toggle("turned", turnOver.checked);
  const fullWidth = graph.clientWidth;
  const scale = fullWidth / (widthOf(focused.total) || 1);
  const elements = document.createDocumentFragment();
  let rows = 0;

  /** @type {(depth: number, left: number, width: number) => HTMLElement} */
  const place = (depth, left, width) => {
    const element = elements.appendChild(html("div", { className: "box" }));
    element.style.left = `${left}px`;
    element.style.width = `${width}px`;
    element.style[turnOver.checked ? "top" : "bottom"] = `${depth * rowHeight}px`;
    rows = Math.max(rows, depth + 1);
    return element;
  };

  /** @type {(box: Box, left: number, width: number) => void} */
  const drawBox = (box, left, width) => {
    const element = place(box.depth, left, width);
    drawn.set(element, box);
    element.style.background = profile.hasBase ? colourOfChange(box.total) : box.frame.colour;
    element.classList.toggle("match", box.frame.matches);
    element.classList.toggle("outside", box.depth < focused.depth);
    element.classList.toggle("roomy", width >= 3);
    element.classList.toggle("labelled", width >= narrowestLabel);
    if (width >= narrowestLabel) element.textContent = box.frame.name;
  };

  // Boxes that are too narrow share one striped box. A gap would look like the parent's own time.
  /** @type {(boxes: Box[], left: number) => void} */
  const drawNarrow = (boxes, left) => {
    const width = scale * widthOf(sum(boxes.map((box) => box.total)));
    const hasMatch = searchField.value !== "" && boxes.some(leadsToMatch);
    if (width < narrowestBox && !hasMatch) return;
    const element = place(boxes[0].depth, left, Math.max(width, narrowestBox));
    drawn.set(element, boxes);
    element.classList.add("narrow");
    element.classList.toggle("match", hasMatch);
  };

  /** @type {(box: Box, left: number) => void} */
  const drawChildren = (box, left) => {
    const narrow = [];
    for (const child of childrenOf(box)) {
      const width = scale * widthOf(child.total);
      if (width >= narrowestBox) {
        drawBox(child, left, width);
        drawChildren(child, left);
        left += width;
      } else if (width > 0) {
        narrow.push(child);
      }
    }
    drawNarrow(narrow, left);
  };

  for (let box = /** @type {Box | null} */ (focused); box; box = box.parent)
    drawBox(box, 0, fullWidth);
  drawChildren(focused, 0);
  graph.replaceChildren(elements);
  graph.style.height = `${rows * rowHeight}px`;
  describe(focused);
}

// The lines at the bottom.

/** @param {number} weight */
const percent = (weight) => `${((100 * weight) / (grandTotal || 1)).toFixed(2)}%`;

/** @param {Weights} weights */
function amount({ now, before }) {
  const text = `${now.toLocaleString("en")} ${profile.unit}`.trim();
  if (!profile.hasBase) return `${text} (${percent(now)})`;
  return `${text} (${percent(now)}, was ${percent(before)})`;
}

/** @param {Box | Box[]} what */
function describe(what) {
  if (Array.isArray(what)) {
    nameLine.textContent = `Too narrow to draw: ${what.length} in all. Zoom in to see them.`;
    numbersLine.textContent = `Total: ${amount(sum(what.map((box) => box.total)))}`;
    return;
  }
  const parts = [];
  if (turnOver.checked && what.depth === 1) {
    // A function counts once in a stack, however often it has called itself.
    const total = sum(root.stacks.filter((stack) => stack.frames.includes(what.frame)));
    parts.push(`Own: ${amount(what.total)}`, `With what it calls: ${amount(total)}`);
  } else {
    parts.push(`Total: ${amount(what.total)}`);
  }
  if (!turnOver.checked && what.parent) {
    parts.push(
      `Own: ${amount(sum(what.stacks.filter((stack) => stack.frames.length === what.depth)))}`,
    );
  }
  nameLine.textContent = what.frame.name;
  numbersLine.textContent = parts.join("     ");
}

// What the user does.

/** @param {Box} box */
function zoom(box) {
  focused = box;
  draw();
  // Scroll so that the box is a few rows from the edge, with all the room for what lies beyond it.
  const distance = Math.max(0, box.depth - 3) * rowHeight;
  scroller.scrollTop = turnOver.checked ? distance : -distance;
}

/**
 * The text may be a part of a name, such as `operator()`, or a regular expression.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcherFor(text) {
  const lowerCase = text.toLowerCase();
  /** @param {string} name */
  const isPart = (name) => text !== "" && name.toLowerCase().includes(lowerCase);
  if (text === "" || allFrames.some((frame) => isPart(frame.name))) return isPart;
  try {
    const pattern = new RegExp(text, "i");
    return (name) => pattern.test(name);
  } catch {
    return isPart;
  }
}

function markMatches() {
  const matches = matcherFor(searchField.value);
  for (const frame of allFrames) frame.matches = matches(frame.name);
  const total = sum(root.stacks.filter((stack) => stack.frames.some((frame) => frame.matches)));
  matched.textContent = searchField.value && `Matched: ${amount(total)}`;
}

function search() {
  markMatches();
  draw();
}

function regroup() {
  root = makeRoot();
  markMatches();
  zoom(root);
}

function reset() {
  searchField.value = "";
  markMatches();
  zoom(root);
}

/** @param {MouseEvent} event */
graph.onclick = ({ target }) => {
  const box = target && drawn.get(target);
  if (box && !Array.isArray(box)) zoom(box);
};
/** @param {MouseEvent} event */
graph.onmouseover = ({ target }) => describe((target && drawn.get(target)) ?? focused);
graph.onmouseleave = () => describe(focused);
window.onresize = draw;
window.onkeydown = (event) => {
  if (event.key === "Escape") reset();
  const asksForSearch =
    event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));
  if (asksForSearch && event.target !== searchField) {
    event.preventDefault();
    searchField.focus();
  }
};

replaceStillPicture();
draw();
