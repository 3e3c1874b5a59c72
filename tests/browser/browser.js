// What the browser tests share: running corescope, and opening its pictures in one Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const top = fileURLToPath(new URL("../..", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "corescope-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/**
 * Runs a bash command at the top of the checkout, and gives its output. `corescope` and the
 * workloads are on PATH, and $SCRATCH is a folder for files. Throws if the command fails.
 * @param {string} command
 */
export function shell(command) {
  const PATH = `${top}build:${top}build/workloads:${process.env.PATH}`;
  return execFileSync("bash", ["-e", "-o", "pipefail", "-c", command], {
    cwd: top,
    env: { ...process.env, PATH, SCRATCH: scratch },
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: Infinity,
    timeout: 120_000,
  });
}

/** @type {Promise<import("playwright-core").Browser> | undefined} */
let browser;
after(async () => (await browser)?.close());

function startBrowser() {
  return chromium.launch({
    executablePath: shell("command -v chromium").trim(),
    // Otherwise Chromium calls its makers' servers at every start.
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--disable-gpu",
      "--no-first-run",
    ],
  });
}

/**
 * Gives an empty page in a laptop's window, which is closed when the test ends. The test fails if
 * the page throws an error, or asks for an address that is not allowed.
 * @param {import("node:test").TestContext} test
 * @param {(address: string) => boolean} isAllowed
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function newPage(test, isAllowed, options) {
  browser ??= startBrowser();
  const viewport = { width: 1366, height: 768 };
  const page = await (await browser).newPage({ viewport, ...options });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on(
    "request",
    (request) => isAllowed(request.url()) || faults.push(`loads ${request.url()}`),
  );
  test.after(async () => {
    const folder = process.env.CORESCOPE_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${fileNameOf(test)}.png`) });
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/** @param {import("node:test").TestContext} test */
const fileNameOf = (test) => test.name.replace(/\W+/g, "_");

/**
 * Opens a picture as a file.
 * @param {import("node:test").TestContext} test
 * @param {string} svg
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(test, svg, options = {}) {
  const file = join(scratch, `${fileNameOf(test)}.svg`);
  writeFileSync(file, svg);
  const url = pathToFileURL(file).href;
  const page = await newPage(test, (address) => address === url, options);
  await page.goto(url);
  assert.equal(await page.locator("parsererror").count(), 0, "the picture is not valid XML");
  return page;
}
