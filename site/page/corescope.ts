// The corescope command, as a function. Each call gets a worker to itself, so a check or a look-up
// never waits for a run.
import { split } from "shlex";
import { course, type Job } from "./course.js";
import { download, recordingAt } from "./recordings.js";
import type { Chunk, Reply, Request } from "./worker.js";

const compiled = download("engine.wasm").then(async (file) =>
  WebAssembly.compile(await file.arrayBuffer()),
);

// A worker that starts from a blob inherits the page's Content-Security-Policy. One that starts from
// a file would have none, since a static server sends no such header.
const workerAddress = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL("worker.js", location.href))};`], {
    type: "text/javascript",
  }),
);
const startWorker = () => new Worker(workerAddress, { type: "module" });
const idleWorkers: Worker[] = [];

export type Command = Omit<Request, "module">;

const lessonFiles = Object.fromEntries(
  Object.entries(course.files).map(([path, text]) => [path, new Blob([text])]),
);

/** The command `corescope FLAGS... --replay RECORDING`. */
export async function commandOn(recording: string, ...flags: string[]): Promise<Command> {
  return {
    words: [...flags, "--replay", recording],
    files: { ...lessonFiles, [recording]: await recordingAt(recording) },
  };
}

function wordsOf(flags: string): string[] {
  try {
    return split(flags);
  } catch {
    throw new Error("The flags have a quote that is never closed, or end in a backslash.");
  }
}

/** The command for a job. Our flags go before the script's name, where its options cannot claim them. */
export async function commandFor(job: Job, ...flags: string[]): Promise<Command> {
  const format = job.format === "text" ? [] : ["-f", job.format];
  const { words, files } = await commandOn(job.recording, ...flags, ...format);
  const script = job.script.trim() ? [job.name] : [];
  return {
    words: [...words, ...script, ...wordsOf(job.flags)],
    files: { ...files, [job.name]: new Blob([job.script]) },
  };
}

/** Gives the exit status. Throws the signal's reason if that ends the run. */
export async function run(
  command: Command,
  receive: (chunk: Chunk) => void,
  signal = new AbortController().signal,
): Promise<number> {
  const module = await compiled;
  signal.throwIfAborted();
  const worker = idleWorkers.pop() ?? startWorker();
  return new Promise((resolve, reject) => {
    const abort = () => fail(signal.reason);
    function fail(error: unknown) {
      signal.removeEventListener("abort", abort);
      worker.onmessage = null;
      worker.terminate();
      reject(error);
    }
    signal.addEventListener("abort", abort);
    worker.onerror = () => fail(new Error("corescope could not be loaded. Reload the page."));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("bytes" in data) return receive(data);
      if ("failure" in data) return fail(new Error(`corescope broke off: ${data.failure}`));
      signal.removeEventListener("abort", abort);
      idleWorkers.push(worker);
      resolve(data.status);
    };
    worker.postMessage({ ...command, module } satisfies Request);
  });
}

/** Runs a command whose output is short, and gives that as text. */
export async function ask(command: Command, signal?: AbortSignal) {
  const parts: Record<Chunk["stream"], BlobPart[]> = { stdout: [], stderr: [] };
  const status = await run(command, ({ stream, bytes }) => parts[stream].push(bytes), signal);
  const [stdout, stderr] = await Promise.all(
    [parts.stdout, parts.stderr].map((bytes) => new Blob(bytes).text()),
  );
  return { status, stdout, stderr };
}
