// The sheets that the editor can show, and what the student has made of each. Every sheet keeps its
// own changes, so opening an example, a tool or a link never overwrites other work.
import { course, type Job, type Sheet } from "./course.js";
import { load, save } from "./storage.js";

const blank: Job = { ...course.sheets[0].job, name: "script.cs", script: "", flags: "" };

export const ownSheet: Sheet = { id: "own", title: "My script", job: blank };

export const toolSheets: Sheet[] = Object.entries(course.tools).map(([name, script]) => ({
  id: `tool-${name}`,
  title: name,
  job: { ...blank, name, script },
}));

export const linkSheets = (): Sheet[] =>
  (load<Job[]>("links") ?? []).map((job, index) => ({
    id: `link-${index + 1}`,
    title: `From a link (${index + 1})`,
    job,
  }));

export const sheetsOfLesson = (number: number) =>
  course.sheets.filter((sheet) => sheet.lesson === number);

/** A lesson opens with its first example that has a script, or else with an exercise. */
export const firstSheetOf = (number: number) =>
  sheetsOfLesson(number).find((sheet) => sheet.job.script || sheet.expected);

export const findSheet = (id: string | undefined) =>
  [ownSheet, ...course.sheets, ...toolSheets, ...linkSheets()].find((sheet) => sheet.id === id);

export const workOn = (sheet: Sheet): Job => ({ ...sheet.job, ...load<Partial<Job>>(sheet.id) });

/** Only what was changed is kept, so the rest of a sheet follows a newer version of the course. */
export function saveWork(sheet: Sheet, job: Job) {
  const changes = Object.entries(job).filter(
    ([key, value]) => value !== sheet.job[key as keyof Job],
  );
  save(sheet.id, Object.fromEntries(changes));
}

/** The job goes after the `#`, which a browser does not send to the server. */
export function linkTo(job: Job, lesson: number): string {
  const link = new URL(location.href);
  link.hash = String(new URLSearchParams({ lesson: String(lesson), ...job }));
  return link.href;
}

/** Gives the sheet for the job that a link carries, if it carries one. */
export function sheetOfLink(link: URLSearchParams): Sheet | undefined {
  if (!link.has("script")) return undefined;
  const job = { ...blank };
  for (const key of Object.keys(job) as (keyof Job)[]) job[key] = link.get(key) ?? job[key];
  if (!/^\w[\w.-]*\.cs$/.test(job.name)) job.name = blank.name;

  const known = linkSheets().find((sheet) => JSON.stringify(workOn(sheet)) === JSON.stringify(job));
  if (known) return known;
  save("links", [...linkSheets().map((sheet) => sheet.job), job]);
  return linkSheets().at(-1);
}
