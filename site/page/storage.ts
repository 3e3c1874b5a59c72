// Keeps a student's work in this browser. Each item has a key of its own, so two tabs that show
// different sheets do not overwrite each other.
import { element } from "./dom.js";

const prefix = "corescope:";
// What the browser has refused to store still lasts until the page is closed.
const unstored = new Map<string, unknown>();

/** A browser may forbid storage, or have no room left. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    element("unsaved", HTMLElement).hidden = false;
    return undefined;
  }
}

export function load<T>(key: string): T | undefined {
  if (unstored.has(key)) return unstored.get(key) as T;
  return attempt(() => JSON.parse(localStorage.getItem(prefix + key) ?? "null")) ?? undefined;
}

export function save(key: string, value: unknown) {
  unstored.set(key, value);
  attempt(() => {
    localStorage.setItem(prefix + key, JSON.stringify(value));
    unstored.delete(key);
  });
}
