// The course, as site/generate has read it from docs/lessons and put it into the page.
import { element } from "./dom.js";

/** All that one run depends on. */
export interface Job {
  /** The script's file name, which messages and the titles of pictures show. */
  name: string;
  script: string;
  recording: string;
  format: string;
  /** The rest of the command line, as one would type it in a shell. */
  flags: string;
}

/** Something that the editor can show: an example, an exercise, a tool or a student's own script. */
export interface Sheet {
  id: string;
  title: string;
  lesson?: number;
  /** What the sheet holds before the student changes it. */
  job: Job;
  /** For an exercise, what its answer prints. */
  expected?: string;
}

export interface Lesson {
  number: number;
  title: string;
  part: string;
}

export interface Course {
  lessons: Lesson[];
  sheets: Sheet[];
  /** The paths of the shipped recordings, which are the same in the site and in a checkout. */
  recordings: string[];
  /** The text of each tool, by its name. */
  tools: Record<string, string>;
  /** The text of each script that a lesson may import, by its path. */
  files: Record<string, string>;
}

export const course: Course = JSON.parse(element("course", HTMLScriptElement).text);
