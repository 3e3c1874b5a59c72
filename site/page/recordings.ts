// The recordings that a script can run on. A shipped one is fetched when it is first needed. A
// visitor's own is read where it lies: it is neither sent nor stored, so a reload forgets it.
import { course } from "./course.js";

const own = new Map<string, File>();
const fetched = new Map<string, Blob>();

export async function download(path: string): Promise<Blob> {
  const response = await fetch(path).catch(() => undefined);
  if (!response?.ok) throw new Error(`${path} could not be loaded. Reload the page.`);
  return response.blob();
}

export const recordingPaths = () => [...course.recordings, ...own.keys()];

export const ownPath = (file: File) => `yours/${file.name}`;

export function addRecording(file: File) {
  own.set(ownPath(file), file);
}

export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export async function recordingAt(path: string): Promise<Blob> {
  const found = own.get(path) ?? fetched.get(path);
  if (found) return found;
  if (!course.recordings.includes(path)) {
    throw new Error(
      `The recording ${fileName(path)} is not open. Drop it on this page, or choose another.`,
    );
  }
  const file = await download(path);
  fetched.set(path, file);
  return file;
}
