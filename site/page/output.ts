// The output pane. It runs one command at a time, and shows its text as it comes, or its picture.
import { run, type Command } from "./corescope.js";
import { element, make, onClick } from "./dom.js";
import type { Verdict } from "./verdict.js";
import type { Chunk } from "./worker.js";

// More text than this makes a browser slow, so the rest is only in the download.
const shownBytes = 200_000;
// A script that prints for ever would fill the memory.
const keptMegabytes = 100;

const pictureFormats = ["flamegraph", "heatmap", "timeline"];
const extensions: Record<string, string> = { json: "json", perfetto: "json", pprof: "pb.gz" };

const pane = element("output", HTMLElement);
const text = element("text", HTMLPreElement);
const picture = element("picture", HTMLElement);
const status = element("status", HTMLElement);
const verdict = element("verdict", HTMLElement);
const download = element("download", HTMLAnchorElement);
const stopButton = onClick("stop", stop);
const enlargeButton = onClick("enlarge", () =>
  enlargeButton.setAttribute("aria-pressed", String(document.body.classList.toggle("enlarged"))),
);

let current = new AbortController();

export function stop() {
  current.abort(new Error("Stopped."));
}

function setRunning(isRunning: boolean) {
  pane.setAttribute("aria-busy", String(isRunning));
  stopButton.disabled = !isRunning;
}

export function clearOutput(message = "") {
  stop();
  current = new AbortController();
  setRunning(false);
  for (const part of [text, picture, verdict]) part.replaceChildren();
  status.textContent = message;
  text.classList.remove("failed");
  URL.revokeObjectURL(download.href);
  download.hidden = true;
}

export function showVerdict({ isRight, text }: Verdict) {
  verdict.className = isRight ? "right" : "wrong";
  verdict.textContent = text;
}

export function showText(shown: string) {
  text.append(make("span", { className: "note" }, shown));
}

// A picture has a script of its own, and traced text in it. The sandbox keeps both away from the page.
function showPicture(svg: Blob) {
  const frame = make("iframe", { src: "frame.html", title: "The script's picture" });
  frame.sandbox.add("allow-scripts");
  frame.onload = () => frame.contentWindow?.postMessage(svg, "*");
  picture.replaceChildren(frame);
}

function offerDownload(file: Blob, name: string) {
  Object.assign(download, { href: URL.createObjectURL(file), download: name, hidden: false });
}

/** Appends one stream's chunks to the text, until it has shown enough. */
function writerFor(stream: Chunk["stream"]) {
  const decoder = new TextDecoder();
  let room = shownBytes;
  return (bytes: Uint8Array) => {
    if (room < 0) return;
    const shown = decoder.decode(bytes.subarray(0, room), { stream: true });
    text.append(make("span", { className: stream }, shown));
    room -= bytes.length;
    if (room >= 0) return;
    const rest = stream === "stdout" ? "Download has the rest." : "The rest is left out.";
    showText(`\nThis is too long to show. ${rest}\n`);
  };
}

/** Gives nothing if the command did not come to its end. */
export async function runInPane(command: Promise<Command>, format = "text") {
  clearOutput("Running…");
  setRunning(true);
  const thisRun = current;
  const started = performance.now();
  const isPicture = pictureFormats.includes(format);
  const writers = {
    stdout: isPicture || format === "pprof" ? () => {} : writerFor("stdout"),
    stderr: writerFor("stderr"),
  };
  const results: BlobPart[] = [];
  let size = 0;

  function receive({ stream, bytes }: Chunk) {
    writers[stream](bytes);
    if (stream === "stdout") results.push(bytes);
    size += bytes.length;
    if (size > keptMegabytes * 1e6)
      thisRun.abort(new Error(`Stopped after ${keptMegabytes} MB of output.`));
  }

  const ending = await command
    .then((ready) => run(ready, receive, thisRun.signal))
    .catch((error: Error) => error);
  if (thisRun !== current) return undefined;

  // With this type, a picture that is opened from the link is saved, and never runs as part of the site.
  const stdout = new Blob(results, { type: "application/octet-stream" });
  if (stdout.size > 0)
    offerDownload(stdout, `output.${isPicture ? "svg" : (extensions[format] ?? "txt")}`);
  if (ending instanceof Error) {
    status.textContent = thisRun.signal.aborted ? ending.message : "Failed.";
    if (!thisRun.signal.aborted) showText(ending.message);
    setRunning(false);
    return undefined;
  }
  if (isPicture && stdout.size > 0) showPicture(stdout);
  text.classList.toggle("failed", ending !== 0);
  const outcome = ending === 0 ? "Done" : `Exit status ${ending}`;
  const seconds = ((performance.now() - started) / 1000).toFixed(2);
  status.textContent = `${outcome} after ${seconds} s${stdout.size > 0 ? "" : ", with no results"}.`;
  setRunning(false);
  return { status: ending, stdout };
}
