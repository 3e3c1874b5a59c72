// What the site's tests share: a plain server for build/site, the steps that a student takes in the page,
// and the same runs on the command line.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { newPage, scratch } from "../browser/browser.js";

/** @typedef {import("playwright-core").Page} Page */

export const top = fileURLToPath(new URL("../..", import.meta.url));
export const folder = join(top, "build/site");

// It knows only the oldest types of file, and has the site below its root, as a user's own pages are.
/** @type {Record<string, string>} */
const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
/** What the server has been asked, as "GET /~teacher/index.html". @type {string[]} */
export const requests = [];
const server = createServer(({ method, url = "" }, response) => {
  requests.push(`${method} ${url}`);
  readFile(join(folder, url.replace("/~teacher/", "")), (error, content) => {
    const type = types[extname(url)] ?? "application/octet-stream";
    response.writeHead(error ? 404 : 200, { "Content-Type": type }).end(content);
  });
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const root = `http://127.0.0.1:${port}/~teacher/`;
export const home = `${root}index.html`;

/**
 * Opens the page as a new visitor. The test fails if the page asks another host for anything.
 * @param {import("node:test").TestContext} test
 * @param {string} [address]
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(test, address = home, options = {}) {
  const page = await newPage(
    test,
    (url) => url.startsWith(root) || url.startsWith("blob:"),
    options,
  );
  await page.goto(address);
  return page;
}

/** @type {(page: Page, script: string) => Promise<void>} */
export const write = (page, script) => page.locator(".cm-content").fill(script);

/** @param {Page} page */
export const scriptIn = async (page) =>
  (await page.locator(".cm-line").allTextContents()).join("\n");

/**
 * Waits until the run has ended, and gives what the page shows of it.
 * @param {Page} page
 */
export const results = (page) =>
  page.locator("#output").evaluate(async (output) => {
    while (output.ariaBusy === "true") await new Promise((resume) => setTimeout(resume, 5));
    /** @param {string} selector */
    const text = (selector) =>
      [...output.querySelectorAll(selector)].map((one) => one.textContent).join("");
    const status = text("#status")
      .replace(/^Done.*/, "0")
      .replace(/^Exit status (\d+).*/, "$1");
    return { status, stdout: text(".stdout"), stderr: text(".stderr") };
  });

/** @type {(page: Page, script: string) => ReturnType<typeof results>} */
export async function run(page, script) {
  await write(page, script);
  await page.keyboard.press("Control+Enter");
  return results(page);
}

/** @param {Page} page */
export async function downloaded(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.locator("#download").click(),
  ]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}

/** @param {Page} page */
export const pictureIn = (page) => page.frameLocator("#picture iframe").frameLocator("iframe");

for (const name of ["docs", "recordings"]) symlinkSync(join(top, name), join(scratch, name));

/**
 * Runs a bash command beside `docs` and `recordings`, with the real corescope. It may fail.
 * @param {string} command
 * @param {string} [script]  What script.cs is to hold.
 */
export function commandLine(command, script = "") {
  writeFileSync(join(scratch, "script.cs"), script);
  const env = { ...process.env, PATH: `${top}build:${process.env.PATH}`, HOME: scratch, TZ: "UTC" };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", command], {
    cwd: scratch,
    env,
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: 60_000,
  });
  return { status: String(status), stdout, stderr };
}
