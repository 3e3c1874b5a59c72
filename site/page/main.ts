// Ties the lesson, the editor and the output together. docs/site.md describes the page.
import { commandFor, commandOn } from "./corescope.js";
import type { Sheet } from "./course.js";
import { element, make, onClick } from "./dom.js";
import { change, currentJob, edit, focusEditor } from "./editor.js";
import { currentLesson, markSolved, showLesson } from "./lessons.js";
import { clearOutput, runInPane, showText, showVerdict, stop } from "./output.js";
import { addRecording, ownPath } from "./recordings.js";
import * as sheets from "./sheets.js";
import { load, save } from "./storage.js";
import { judge } from "./verdict.js";

const menu = element("sheet", HTMLSelectElement);
const chooser = element("file", HTMLInputElement);
const checkButton = onClick("check", check);

let sheet = sheets.ownSheet;

/** A narrow window has room for only one of them. */
function showPane(pane: "lesson" | "desk") {
  document.body.dataset.pane = pane;
}

function fillMenu() {
  const ofLessons = new Set(sheets.sheetsOfLesson(currentLesson()));
  if (sheet.lesson) ofLessons.add(sheet);
  const groups = {
    "This lesson": [...ofLessons],
    Yours: [sheets.ownSheet, ...sheets.linkSheets()],
    Tools: sheets.toolSheets,
  };
  menu.replaceChildren(
    ...Object.entries(groups).map(([label, members]) =>
      make("optgroup", { label }, ...members.map(({ id, title }) => new Option(title, id))),
    ),
  );
  menu.value = sheet.id;
}

function open(next: Sheet) {
  sheet = next;
  save("sheet", next.id);
  edit(sheets.workOn(next), (job) => sheets.saveWork(next, job));
  fillMenu();
  checkButton.hidden = next.expected === undefined;
  clearOutput(
    checkButton.hidden
      ? "Run shows the results here."
      : "Run tries your script, and Check judges it.",
  );
}

function run() {
  const job = currentJob();
  if (!job.script.trim() && !job.flags.trim()) return clearOutput("Write a script first.");
  void runInPane(commandFor(job), job.format);
}

/** An exercise is judged with its own recording and flags, whatever the controls say. */
async function check() {
  const exercise = sheet;
  const { script } = currentJob();
  if (exercise.expected === undefined) return;
  if (!script.trim()) return clearOutput("Write a script first.");
  const result = await runInPane(commandFor({ ...exercise.job, script }, "-q"));
  if (!result) return;
  const verdict = judge(result.status, await result.stdout.text(), exercise.expected);
  if (sheet === exercise) showVerdict(verdict);
  if (verdict.isRight) markSolved(exercise);
}

/** corescope says what the file holds, or why it cannot read it. Only a readable one is taken. */
async function takeRecording(file: File) {
  showPane("desk");
  const recording = ownPath(file);
  const command = { words: ["--info", "--replay", recording], files: { [recording]: file } };
  if ((await runInPane(Promise.resolve(command)))?.status !== 0) return;
  addRecording(file);
  change({ recording });
}

async function share() {
  const link = sheets.linkTo(currentJob(), currentLesson());
  // A page that is served without HTTPS has no clipboard.
  const isCopied = await navigator.clipboard?.writeText(link).then(
    () => true,
    () => false,
  );
  clearOutput(isCopied ? "This link is on your clipboard." : "Copy this link.");
  showText(link);
}

/** Follows the part of the address after the `#`. */
function navigate() {
  const link = new URLSearchParams(location.hash.slice(1));
  showLesson(Number(link.get("lesson") ?? load("lesson")));
  save("lesson", currentLesson());
  // With the script left in the address, a reload would bring it back in place of the changed one.
  history.replaceState(null, "", `#lesson=${currentLesson()}`);

  const linked = sheets.sheetOfLink(link);
  showPane(linked ? "desk" : "lesson");
  if (linked) return open(linked);
  // The editor follows the lessons, unless it has something that belongs to none.
  const first = sheets.firstSheetOf(currentLesson());
  if (first && sheet.lesson && sheet.lesson !== first.lesson) open(first);
  else fillMenu();
}

onClick("run", run);
onClick("probes", () => runInPane(commandOn(currentJob().recording, "-lv")));
onClick("info", () => runInPane(commandOn(currentJob().recording, "--info")));
onClick("share", share);
onClick("reset", () =>
  change(sheet.lesson ? sheet.job : { ...sheet.job, recording: currentJob().recording }),
);
onClick("choose", () => chooser.click());
onClick("show-lesson", () => showPane("lesson"));
onClick("show-desk", () => showPane("desk"));
onClick("skip", () => {
  showPane("desk");
  focusEditor();
});

menu.addEventListener("change", () => {
  const { recording } = currentJob();
  open(sheets.findSheet(menu.value) ?? sheet);
  // One picks a recording, and then tries tools and scripts on it.
  if (sheet === sheets.ownSheet || sheets.toolSheets.includes(sheet)) change({ recording });
});

element("lesson", HTMLElement).addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  const chosen = sheets.findSheet(target.dataset.run ?? target.dataset.open);
  if (!chosen) return;
  open(chosen);
  showPane("desk");
  if (target.dataset.run) run();
  else focusEditor();
});

// The editor has a use for Escape whenever text is selected, so this listener comes before it.
addEventListener(
  "keydown",
  ({ key, ctrlKey, metaKey, shiftKey, target }) => {
    if (key === "Escape") stop();
    if (key === "Enter" && (ctrlKey || metaKey || target === element("flags", HTMLElement))) {
      if (shiftKey) void check();
      else run();
    }
  },
  { capture: true },
);

chooser.addEventListener("change", () => {
  if (chooser.files?.[0]) void takeRecording(chooser.files[0]);
  chooser.value = "";
});

// These come before the editor's own, which would paste the file as text.
for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(
    type,
    (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") void takeRecording(event.dataTransfer.files[0]);
    },
    { capture: true },
  );
}

addEventListener("hashchange", navigate);

const lastSheet = sheets.findSheet(load("sheet"));
open(lastSheet ?? sheets.firstSheetOf(1) ?? sheet);
navigate();
// A new visitor sees a result at once. A script from a link or from an earlier visit waits for Run.
if (!lastSheet && sheet.lesson && sheet.expected === undefined) run();
