// The timeline's viewer. The script below draws at exact times, on a recording that it cuts to one second.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, scratch, shell } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const markup = `<b onmouseover="x()">&amp;]]></b>`;

/** @param {string} statements */
function drawing(statements) {
  const script = `fn at($ms) { return nsecs - elapsed + $ms * 1ms; } end { ${statements} }`;
  writeFileSync(join(scratch, "drawing.cs"), script);
  return shell("corescope -f timeline --replay recordings/workloads.dat --duration 1 $SCRATCH/drawing.cs");
}

const small = drawing(`
  draw_slice("Client", at(0), at(400), "Running", "GET /index");
  draw_slice("Client", at(400), at(1000), "Sleeping");
  draw_slice("server", at(0), at(400), "Sleeping");
  draw_slice("server", at(400), at(500), "Queued");
  draw_slice("server", at(500), at(550), "Running", "a label that is too long for its slice");
  draw_slice("server", at(550), at(1000), "Running", ${JSON.stringify(markup)});
  draw_arrow("Client", at(399), "server", at(500));`);

/** The place in the window of a time on a track, while the whole second is in view.
 * @type {(page: Page, track: string, ms: number) => Promise<[number, number]>} */
async function place(page, track, ms) {
  const ticks = page.locator("#axis text");
  const [left, right] = [await ticks.first().getAttribute("x"), await ticks.last().getAttribute("x")].map(Number);
  const name = await page.locator(".name", { hasText: track }).boundingBox();
  assert.ok(name);
  return [left + ((right - left) * ms) / 1000, name.y + name.height / 2];
}

/** @type {(page: Page, from: number, to: number) => Promise<void>} */
async function drag(page, from, to) {
  const [start, end] = [await place(page, "server", from), await place(page, "server", to)];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(...end);
  await page.mouse.up();
}

/** @type {(page: Page, selector: string) => Promise<string>} */
const text = async (page, selector) => (await page.locator(selector).allTextContents()).join("|");

test("a timeline fills the window, whatever its size", async (t) => {
  const page = await open(t, small);
  assert.ok((await place(page, "server", 1000))[0] > 1250);
  assert.deepEqual(await page.locator("#viewer").boundingBox(), { x: 0, y: 0, width: 1366, height: 768 });
  await page.setViewportSize({ width: 900, height: 500 });
  await page.waitForFunction(() => Number(document.querySelector("#axis text:last-of-type")?.getAttribute("x")) < 900);
});

test("a timeline's labels are text, and end in an ellipsis", async (t) => {
  const page = await open(t, small);
  const labels = await page.locator(".drawing text").allTextContents();
  assert.ok(labels.includes("GET /index") && labels.includes(markup), labels.join("|"));
  assert.ok(labels.some((label) => /^a lab.*…$/.test(label)), labels.join("|"));
  await page.mouse.move(...(await place(page, "server", 800)));
  assert.ok((await text(page, "#tip")).includes(markup));
  assert.equal(await page.locator("b").count(), 0);
});

test("hovering describes a slice, its arrows, or a track", async (t) => {
  const page = await open(t, small);
  assert.equal(await page.locator(".arrow").count(), 1);
  await page.mouse.move(...(await place(page, "Client", 200)));
  assert.equal(await text(page, "#tip"), "Client\nGET /index\nRunning for 400 ms\nfrom 0 ns\n→ server");
  await page.mouse.move(...(await place(page, "server", 520)));
  assert.match(await text(page, "#tip"), /Running for 50 ms\nfrom 500 ms\n← Client$/);
  await page.locator(".name", { hasText: "server" }).hover();
  assert.match(await text(page, "#tip"), /^server\nRunning 500 ms \(50.0%\)\nSleeping 400 ms \(40.0%\)\nQueued 100 ms/);
});

test("a range of a timeline has its own totals", async (t) => {
  const page = await open(t, small);
  const whole = "tracks|Running 900 ms (45.0%)|Sleeping 1 s (50.0%)|Queued 100 ms (5.0%)";
  // A pixel is a little less than a millisecond.
  const part = /Running (19|20)\d[.\d]* ms.*Sleeping (29|30)\d[.\d]* ms.*Queued 100 ms/;
  assert.equal(await text(page, ".totals span"), whole);

  const axis = await page.locator("#axis").boundingBox();
  await page.keyboard.down("Shift");
  await drag(page, 300, 600);
  await page.keyboard.up("Shift");
  assert.deepEqual(await page.locator("#axis").boundingBox(), axis);
  assert.match(await text(page, ".totals span"), part);
  assert.match(await text(page, "#axis text"), /^0\|.*\|1 s$/);
  await page.keyboard.press("Escape");
  assert.equal(await text(page, ".totals span"), whole);

  const middle = await place(page, "server", 500);
  await drag(page, 300, 600);
  assert.match(await text(page, ".totals span"), part);
  assert.match(await text(page, "#axis text"), /^3\d0 ms\|.*\|(550|600) ms$/);
  await page.mouse.dblclick(...middle);
  assert.equal(await text(page, ".totals span"), whole);
});

test("the wheel zooms and pans a timeline", async (t) => {
  const page = await open(t, small);
  await page.mouse.move(...(await place(page, "server", 0)));
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -500);
  await page.keyboard.up("Control");
  await page.locator("#range", { hasText: /^Totals of 2\d\d[.\d]* ms, from 0/ }).waitFor();
  await page.keyboard.down("Shift");
  await page.mouse.wheel(0, 10_000);
  await page.locator("#range", { hasText: /to 1 s$/ }).waitFor();
});

test("a search finds tracks by their names and labels, in any case", async (t) => {
  const page = await open(t, small);
  await page.locator("#search").fill("cLIENT");
  assert.equal(await text(page, ".name"), "Client");
  assert.match(await text(page, ".totals span"), /Running 400 ms \(40.0%\)/);
  await page.locator("#search").fill("too long");
  assert.equal(await text(page, ".name"), "server");
  await page.locator("#search").fill("no such track");
  assert.match(await text(page, "#range"), /on 0 of 2 tracks/);
  await page.locator("#reset").click();
  assert.equal(await text(page, ".name"), "Client|server");
});

test("a crowded timeline scrolls, and zooming takes its slices apart", async (t) => {
  const page = await open(t, drawing(`
    for ($i : 0..20000) {
      $start = at(0) + $i * 50us;
      draw_slice("server", $start, $start + 50us, $i % 4 == 0 ? "Queued" : "Running");
      if ($i % 10 == 0) { draw_arrow("server", $start, "worker 0", $start); }
    }
    for ($i : 0..300) { draw_slice(sprintf("worker %d", $i), at(0), at(1000), "Idle"); }`));
  assert.equal(await text(page, "#hidden"), "Zoom in to see 20000 short slices and 2000 arrows");
  assert.match(await text(page, ".totals span"), /Queued 250 ms.*Running 750 ms/);
  await drag(page, 500, 510);
  assert.equal(await text(page, "#hidden"), "");
  assert.ok((await page.locator(".arrow").count()) >= 15);
  await page.mouse.wheel(0, 10_000);
  await page.locator(".name", { hasText: "worker 299" }).waitFor();
  assert.ok(((await page.locator("#search").boundingBox())?.y ?? -1) >= 0);
});
