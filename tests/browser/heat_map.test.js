// The viewer of heat maps. A replay's intervals are exact, so each column has a known time.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { open, scratch, shell } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

// Ten columns of 10 ms. The rows go from [1] up to [1K, 2K), where the seventh column has an outlier.
writeFileSync(
  `${scratch}/modes.cs`,
  `interval:ms:10 {
    @tick++;
    for ($i : 0..90) { @us["Fast"] = hist(1); }
    for ($i : 0..9) { @us["<b>slow]]>"] = hist(40); }
    if (@tick == 7) { @us["<b>slow]]>"] = hist(1500); }
    print(@us);
    clear(@us);
    if (@tick == 10) { exit(); }
  }`,
);
/** @param {import("node:test").TestContext} t */
const openModes = (t) =>
  open(t, shell("corescope -f heatmap $SCRATCH/modes.cs --replay recordings/workloads.dat"));

/**
 * Moves the pointer into the first panel. Both numbers go from 0 to 1.
 * @type {(page: Page, across: number, down: number) => Promise<void>}
 */
async function pointAt(page, across, down) {
  const plot = await page.locator(".plot").first().boundingBox();
  assert.ok(plot);
  await page.mouse.move(plot.x + across * plot.width, plot.y + down * plot.height);
}

test("a heat map tells the count of a cell", async (t) => {
  const page = await openModes(t);
  assert.equal(
    await page.locator("#title").textContent(),
    "modes.cs on workloads.dat, for 0.100 s",
  );
  await pointAt(page, 0.65, 0.02);
  assert.equal(
    await page.locator("#details").textContent(),
    "0.060 s to 0.070 s     [1K, 2K): 1 of 100 (1.00%)",
  );
  await pointAt(page, 0.05, 0.98);
  assert.equal(
    await page.locator("#details").textContent(),
    "0.000 s to 0.010 s     [1]: 90 of 99 (90.91%)",
  );

  const topRow = await page
    .locator(".cells")
    .first()
    .evaluate((cells) =>
      [0.055, 0.065, 0.075].map((time) =>
        [...cells.querySelectorAll("path")].some((path) => path.isPointInFill({ x: time, y: 0.5 })),
      ),
    );
  assert.deepEqual(topRow, [false, true, false]);
});

test("a heat map zooms, searches and resets", async (t) => {
  const page = await openModes(t);
  const counts = () => page.locator(".count:visible").allTextContents();
  assert.deepEqual(await counts(), ["991 in all", "900 in all", "91 in all"]);
  await pointAt(page, 0.55, 0.5);
  await page.mouse.down();
  await pointAt(page, 0.65, 0.5);
  await page.mouse.up();
  assert.deepEqual(await counts(), ["199 in view", "180 in view", "19 in view"]);
  await pointAt(page, 0.9, 0.02);
  assert.match(
    (await page.locator("#details").textContent()) ?? "",
    /^0.060 s to 0.070 s .*: 1 of/,
  );

  await page.locator("#search").fill("SLOW");
  assert.deepEqual(await page.locator(".name:visible").allTextContents(), ["@us[<b>slow]]>]"]);
  await page.locator("#reset").click();
  assert.deepEqual(await counts(), ["991 in all", "900 in all", "91 in all"]);
});
