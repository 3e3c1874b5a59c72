// Underlines what `corescope --check` finds. Its messages look like this:
//
//   script.cs:1:9: error: there is no function `histogram`
//       1 | begin { histogram(1); }
//         |         ^~~~~~~~~
//   help: did you mean `hist`?
import { linter, type Diagnostic } from "@codemirror/lint";
import { StateEffect, type Text } from "@codemirror/state";
import { ask, commandFor } from "./corescope.js";
import type { Job } from "./course.js";

const message =
  /^(.+?):(\d+):(\d+): (error|warning): ([^]*?)\n *\d+ \| .*\n *\| +(\^~*)\n(help: .*)?/gm;

/** The command counts characters, where the editor counts UTF-16 units, and draws a tab four wide. */
function rangeOf(script: Text, lineNumber: number, column: number, width: number) {
  const line = script.line(Math.min(lineNumber, script.lines));
  const characters = [...line.text];
  const from = line.from + characters.splice(0, column - 1).join("").length;
  let to = from;
  for (const character of characters) {
    if (width <= 0) break;
    width -= character === "\t" ? 4 : 1;
    to += character.length;
  }
  return { from, to };
}

function readMessages(messages: string, name: string, script: Text): Diagnostic[] {
  return [...messages.matchAll(message)].map(
    ([, file, line, column, severity, text, marks, help]) => ({
      // A mistake in an imported file is shown at the start of the script.
      ...(file === name
        ? rangeOf(script, Number(line), Number(column), marks.length)
        : { from: 0, to: 0 }),
      severity: severity === "error" ? "error" : "warning",
      message: (file === name ? "" : `${file}:${line}: `) + text + (help ? `\n${help}` : ""),
    }),
  );
}

/** Tells the editor that the recording or the flags have changed. */
export const checkAgain = StateEffect.define();

export function mistakes(currentJob: () => Job) {
  let latest = new AbortController();
  async function check(script: Text) {
    latest.abort();
    const { signal } = (latest = new AbortController());
    const job = currentJob();
    if (!job.script.trim()) return [];
    const { stderr } = await ask(await commandFor(job, "--check"), signal);
    return readMessages(stderr, job.name, script);
  }
  // What keeps a check from running, such as a recording that is not open, is reported by Run.
  return linter((view) => check(view.state.doc).catch(() => []), {
    delay: 300,
    needsRefresh: ({ transactions }) =>
      transactions.some(({ effects }) => effects.some((effect) => effect.is(checkAgain))),
  });
}
