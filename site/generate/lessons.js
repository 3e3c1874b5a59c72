// Reads the course from docs/lessons. A heading "## 3. Filtering" starts a lesson. Each of its commands
// that replays a recording, and each exercise, becomes a sheet that the page can open in its editor.
// docs/lessons/exercise describes the form of an exercise.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import * as shell from "shlex";
import { escape, markdownFor } from "./markdown.js";

/** @typedef {import("../page/course.js").Job} Job */
/** @typedef {import("../page/course.js").Lesson} Lesson */
/** @typedef {import("../page/course.js").Sheet} Sheet */

// A command goes on over the ends of lines while a quote is open. Its output lasts until the next one.
const commandAndOutput = /^\$ ((?:[^'\n]|'[^']*')*)\n?((?:(?!\$ ).*\n?)*)/gm;

/**
 * The page has a control for some flags, and a field for all others.
 * @param {string[]} words  What follows `corescope` on a command line.
 * @returns {Job}
 */
function jobOf(words) {
  const text = /** @type {const} */ ({ type: "string" });
  const controls = { replay: text, e: text, f: text, o: text };
  const { values, tokens } = parseArgs({
    args: words,
    options: controls,
    strict: false,
    tokens: true,
  });
  const taken = tokens.flatMap((token) =>
    token.kind === "option" && token.name in controls ? [token.index, token.index + 1] : [],
  );
  const others = words.filter((_, index) => !taken.includes(index));
  const file = others.find((word) => word.endsWith(".cs"));
  // A lesson starts a program on a line of its own, indented by four spaces.
  const program = String(values.e ?? "")
    .replace(/^ {4}/gm, "")
    .trim();
  return {
    name: file ? basename(file) : "script.cs",
    script: file ? readFileSync(file, "utf8") : program && `${program}\n`,
    recording: String(values.replay ?? ""),
    format: String(values.f ?? "text"),
    flags: shell.join(others.filter((word) => word !== file)),
  };
}

/**
 * Gives nothing for a command that the page cannot run.
 * @param {string} command
 */
function jobOfCommand(command) {
  const words = shell.split(command.replace(/ > \S+$/, ""));
  if (words[0] === "sudo" || !words.includes("--replay")) return undefined;
  return jobOf(words[0] === "corescope" ? words.slice(1) : words);
}

/**
 * @param {string} text  The exercise, from its heading to the next one.
 * @param {number} lesson
 * @returns {Sheet}
 */
function exerciseOf(text, lesson) {
  /** @param {RegExp} pattern */
  const part = (pattern) => text.match(pattern)?.[1] ?? assert.fail(`no ${pattern} in: ${text}`);
  const number = part(/^### Exercise (\S+):/);
  return {
    id: `exercise-${number}`,
    title: part(/^### (.*)/),
    lesson,
    job: jobOf(shell.split(part(/^Runs with `(.*)`/m))),
    expected: part(/^```output\n([^]*?)^```$/m),
  };
}

/** @type {(sheet: Sheet, action: string, label: string) => string} */
const button = (sheet, action, label) =>
  `<button data-${action}="${sheet.id}" aria-label="${label}: ${escape(sheet.title)}">${label}</button>`;

/**
 * @param {string} path
 * @param {Lesson} lesson
 * @param {string} text  The lesson's Markdown.
 */
function renderLesson(path, lesson, text) {
  /** @type {Sheet[]} */
  const sheets = [];
  let examples = 0;

  /** @param {RegExpMatchArray} match */
  function renderCommand([, command, output]) {
    const shown = `<pre><kbd>${escape(command)}</kbd>\n<samp>${escape(output)}</samp></pre>`;
    const job = jobOfCommand(command);
    if (!job) return `<div class="command">${shown}</div>`;
    const number = `${lesson.number}.${++examples}`;
    const sheet = {
      id: `example-${number}`,
      title: `Example ${number}`,
      lesson: lesson.number,
      job,
    };
    sheets.push(sheet);
    return `<div class="command">${button(sheet, "run", "Run")}${shown}</div>`;
  }

  const markdown = markdownFor(path, ".").use({
    renderer: {
      code: ({ lang, text }) =>
        lang?.startsWith("console")
          ? [...text.matchAll(commandAndOutput)].map(renderCommand).join("")
          : false,
    },
  });
  const sections = text.split(/^(?=### Exercise )/m).map((section) => {
    if (!section.startsWith("### Exercise ")) return markdown.parse(section, { async: false });
    const sheet = exerciseOf(section, lesson.number);
    sheets.push(sheet);
    const end = section.lastIndexOf("</details>") + "</details>".length;
    const task = section
      .slice(0, end)
      .replace(/^Runs with .*/m, (line) => `${line} ${button(sheet, "open", "Solve it")}`);
    const [exercise, rest] = [task, section.slice(end)].map((part) => markdown.parse(part));
    return `<section class="exercise" id="${sheet.id}">${exercise}</section>${rest}`;
  });
  const html = `<article id="lesson-${lesson.number}" hidden>${sections.join("")}</article>\n`;
  return { lesson, sheets, html };
}

/**
 * A file is one part of the course. What it says before its first lesson is shown with that lesson.
 * @param {string} path
 */
function readPart(path) {
  // The page has its own way to the next lesson.
  const whole = readFileSync(path, "utf8").replace(/^Next: .*/m, "");
  const [opening, ...texts] = whole.split(/^(?=## \d+\. )/m);
  const [, part, introduction] = opening.match(/^# (.*)([^]*)/) ?? assert.fail(path);
  return texts.map((text, index) => {
    const [heading, number, title] = text.match(/^## (\d+)\. (.*)/) ?? assert.fail(text);
    const aside = index === 0 ? `\n\n<aside>${introduction}</aside>` : "";
    const lesson = { number: Number(number), title, part };
    return renderLesson(path, lesson, heading + aside + text.slice(heading.length));
  });
}

/** @param {string[]} paths */
export function readLessons(paths) {
  const all = paths.flatMap(readPart).sort((a, b) => a.lesson.number - b.lesson.number);
  return {
    lessons: all.map((one) => one.lesson),
    sheets: all.flatMap((one) => one.sheets),
    html: all.map((one) => one.html).join(""),
  };
}
