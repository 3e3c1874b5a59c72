// What the corescope command can tell about names: its reference, its help, and a recording's probes.
// An answer is asked for once. A question that fails has an empty answer.
import { ask, commandOn, type Command } from "./corescope.js";
import { recordingAt } from "./recordings.js";

export interface Topic {
  /** "Probes", "Events", "Keywords", "Functions" or "Settings". */
  section: string;
  name: string;
}

export interface Field {
  name: string;
  /** As `-lv` shows it, such as `char prev_comm[16]`. */
  declaration: string;
}

type Answers = Map<string, Promise<string>>;
const generalAnswers: Answers = new Map();
// By the file and not by its name, since a visitor may drop a newer file of the same name.
const answersByRecording = new WeakMap<Blob, Answers>();

function answer(answers: Answers, command: Command): Promise<string> {
  const key = command.words.join("\n");
  const text =
    answers.get(key) ??
    ask(command).then(
      ({ stdout }) => stdout,
      () => "",
    );
  answers.set(key, text);
  return text;
}

async function answerOn(recording: string, ...flags: string[]): Promise<string> {
  const file = await recordingAt(recording).catch(() => undefined);
  if (!file) return "";
  const answers = answersByRecording.get(file) ?? new Map();
  answersByRecording.set(file, answers);
  return answer(answers, await commandOn(recording, ...flags));
}

/** What `-lv` says about a probe. It may be written in any way that a script allows, as `t:sched:*` is. */
export async function listing(recording: string, probe: string): Promise<string> {
  const [all, meant] = await Promise.all([
    answerOn(recording, "-lv"),
    answerOn(recording, "-l", "-e", `${probe} {}`),
  ]);
  const names = [probe, ...meant.split("\n")];
  return all
    .split(/^(?=\S)/m)
    .filter((entry) => names.includes(entry.split("\n")[0]))
    .join("");
}

export const helpFor = (name: string) =>
  answer(generalAnswers, { words: ["--help", name], files: {} });

export async function topics(): Promise<Topic[]> {
  const reference = await answer(generalAnswers, { words: ["--reference"], files: {} });
  return reference.split(/^## /m).flatMap((text) => {
    const section = text.slice(0, text.indexOf("\n"));
    return [...text.matchAll(/^### (.*)/gm)].map(([, name]) => ({ section, name }));
  });
}

export const recordedProbes = async (recording: string): Promise<string[]> =>
  (await answerOn(recording, "-lv")).match(/^\S.*/gm) ?? [];

/** The fields of `args` in any of these probes. */
export async function fieldsOf(recording: string, probes: string[]): Promise<Field[]> {
  const listings = await Promise.all(probes.map((probe) => listing(recording, probe)));
  // corescope's own recordings list other values too, such as `ustack`, so there a field has a prefix.
  const hasPrefixes = (await answerOn(recording, "-lv")).includes(" args.");
  const field = hasPrefixes
    ? /^ +(?!only where)(.* args\.(\w+))$/gm
    : /^ +(.*?(\w+)(?:\[\d*\])?)$/gm;
  return [...listings.join("").matchAll(field)].map(([, declaration, name]) => ({
    name,
    declaration,
  }));
}
