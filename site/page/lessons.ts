// The lesson pane. All lessons are in the page, and one is shown: the one that `#lesson=N` names.
import { course, type Sheet } from "./course.js";
import { element, make, onClick } from "./dom.js";
import { load, save } from "./storage.js";

const { lessons } = course;
const exercises = course.sheets.filter((sheet) => sheet.expected !== undefined);
const pane = element("lesson", HTMLElement);
const menu = element("lessons", HTMLSelectElement);

const goTo = (number: number | string) => (location.hash = `lesson=${number}`);
const step = (by: number) => goTo(lessons[menu.selectedIndex + by].number);
const previous = onClick("previous", () => step(-1));
const next = onClick("next", () => step(1));
const onward = onClick("onward", () => {
  step(1);
  pane.focus();
});

for (const part of new Set(lessons.map((lesson) => lesson.part))) {
  const options = lessons
    .filter((lesson) => lesson.part === part)
    .map(({ number, title }) => new Option(`${number}. ${title}`, String(number)));
  menu.append(make("optgroup", { label: part }, ...options));
}
menu.addEventListener("change", () => goTo(menu.value));

export const currentLesson = () => Number(menu.value);

/** Shows the first lesson if there is none of that number. */
export function showLesson(number: number) {
  const index = Math.max(
    lessons.findIndex((lesson) => lesson.number === number),
    0,
  );
  menu.selectedIndex = index;
  pane.querySelectorAll("article").forEach((article, at) => (article.hidden = at !== index));
  pane.scrollTop = 0;
  previous.disabled = index === 0;
  next.disabled = onward.hidden = index === lessons.length - 1;
  onward.textContent = `Next: ${lessons[index + 1]?.title}`;
  document.title = `${lessons[index].number}. ${lessons[index].title} · corescope`;
}

function showProgress() {
  const solved = exercises.filter(({ id }) => load(`solved-${id}`));
  for (const { id } of solved) element(id, HTMLElement).classList.add("solved");
  element("progress", HTMLElement).textContent = `${solved.length} of ${exercises.length} solved`;
}

export function markSolved(sheet: Sheet) {
  save(`solved-${sheet.id}`, true);
  showProgress();
}

showProgress();
