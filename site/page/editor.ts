// The editor, with the controls that say how its script runs. Together they hold one job.
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { assist } from "./assist.js";
import { colours } from "./colours.js";
import type { Job } from "./course.js";
import { element } from "./dom.js";
import { checkAgain, mistakes } from "./mistakes.js";
import { fileName, recordingPaths } from "./recordings.js";

const recording = element("recording", HTMLSelectElement);
const format = element("format", HTMLSelectElement);
const flags = element("flags", HTMLInputElement);
const view = new EditorView({ parent: element("editor", HTMLElement) });

let name = "";
let reportChange = () => {};

export const currentJob = (): Job => ({
  name,
  script: view.state.doc.toString(),
  recording: recording.value,
  format: format.value,
  flags: flags.value,
});

const extensions = [
  lineNumbers(),
  lintGutter(),
  history(),
  bracketMatching(),
  closeBrackets(),
  colours,
  assist(() => recording.value),
  mistakes(currentJob),
  placeholder("Write a script here. Ctrl+Space completes a name, and Ctrl+Enter runs."),
  // In the editor's own box, a tooltip would be cut off.
  tooltips({ parent: document.body }),
  keymap.of([
    // The page runs the script on these keys, so they must not add a line too.
    { key: "Mod-Enter", run: () => true, shift: () => true },
    // At other times Tab leaves the editor, so the keyboard is never trapped.
    { key: "Tab", run: acceptCompletion },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
    ...lintKeymap,
  ]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Script" }),
  EditorView.updateListener.of((update) => update.docChanged && reportChange()),
];

function setControls(job: Job) {
  const paths = recordingPaths();
  recording.replaceChildren(...paths.map((path) => new Option(fileName(path), path)));
  if (!paths.includes(job.recording)) {
    recording.add(new Option(`${fileName(job.recording)} (not open)`, job.recording));
  }
  recording.value = job.recording;
  format.value = job.format;
  if (format.selectedIndex < 0) format.value = "text";
  flags.value = job.flags;
  name = job.name;
}

function controlsChanged() {
  view.dispatch({ effects: checkAgain.of(null) });
  reportChange();
}

/** Shows another job, with an empty history. */
export function edit(job: Job, onChange: (job: Job) => void) {
  setControls(job);
  view.setState(EditorState.create({ doc: job.script, extensions }));
  reportChange = () => onChange(currentJob());
}

/** Changes the job as the student could have, so a change of the script can be undone. */
export function change(changes: Partial<Job>) {
  setControls({ ...currentJob(), ...changes });
  if (changes.script !== undefined) {
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: changes.script },
      annotations: isolateHistory.of("full"),
    });
  }
  controlsChanged();
}

export const focusEditor = () => view.focus();

for (const control of [recording, format, flags])
  control.addEventListener("input", controlsChanged);
