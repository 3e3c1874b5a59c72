// The viewer of flame graphs, on a Python program whose stacks have known counts.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { open, scratch, shell } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const script =
  "tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[comm, ustack, kstack] = count(); }";
/** @param {string} flags */
const profileShop = (flags) =>
  shell(`corescope -e '${script}' -c '/usr/bin/python3 -S tests/browser/data/shop.py' ${flags}`);

/** @type {string | undefined} */
let shopGraph;
/** @param {import("node:test").TestContext} t */
const openShop = (t) => open(t, (shopGraph ??= profileShop("-f flamegraph")));

/** @type {(page: Page, name: RegExp) => import("playwright-core").Locator} */
const box = (page, name) => page.locator(".box", { hasText: name }).first();

/** @type {(page: Page, name: string) => Promise<void>} */
const choose = (page, name) => page.locator("label", { hasText: name }).click();

/** @type {(page: Page, name: RegExp) => Promise<string | null>} */
async function numbersOf(page, name) {
  await box(page, name).hover();
  return page.locator("#numbers").textContent();
}

/** @type {(page: Page, name: RegExp) => Promise<number>} */
async function percentOfWidth(page, name) {
  const [part, whole] = await Promise.all([
    box(page, name).boundingBox(),
    page.locator("#graph").boundingBox(),
  ]);
  return Math.round((100 * (part?.width ?? 0)) / (whole?.width ?? 1));
}

/** @param {import("playwright-core").Locator} element */
async function isInWindow(element) {
  const place = await element.boundingBox();
  return (
    place !== null && place.y >= 0 && place.y + place.height <= 768 && place.x + place.width <= 1366
  );
}

test("a flame graph opens on its root, and its controls stay in view", async (t) => {
  const page = await openShop(t);
  assert.match(
    (await page.locator("#title").textContent()) ?? "",
    /^corescope on python3, for [\d.]+ s$/,
  );
  assert.ok(((await page.locator("#graph").boundingBox())?.height ?? 0) > 1200);
  assert.ok(await isInWindow(box(page, /^all$/)));
  await page.locator("#scroller").evaluate((element) => element.scrollTo(0, -element.scrollHeight));
  assert.ok(!(await isInWindow(box(page, /^all$/))));
  for (const control of ["#search", "#reset", "#numbers"])
    assert.ok(await isInWindow(page.locator(control)), control);
});

test("a flame graph's long label ends in an ellipsis", async (t) => {
  const label = box(await openShop(t), /^a_function_whose/);
  assert.ok(await label.evaluate((element) => element.scrollWidth > element.clientWidth));
  assert.equal(
    await label.evaluate((element) => getComputedStyle(element).textOverflow),
    "ellipsis",
  );
});

test("a flame graph zooms, searches and resets", async (t) => {
  const page = await openShop(t);
  assert.equal(await percentOfWidth(page, /^price@/), 60);
  await box(page, /^<module>.*:26$/).click();
  assert.equal(await percentOfWidth(page, /^a_function_whose/), 26); // 10 of receipt's 39
  assert.equal(await box(page, /^price@/).count(), 0);

  for (const [text, expected] of [
    ["RECEIPT", "39 samples (39.00%)"],
    ["^(Price|descend)@", "61 samples (61.00%)"], // a stack counts once, however often it matches
    ["(", "0 samples (0.00%)"],
  ]) {
    await page.locator("#search").fill(text);
    assert.equal(await page.locator("#matched").textContent(), `Matched: ${expected}`);
  }
  await page.locator("#search").fill("a_Function");
  assert.match((await page.locator(".match").allTextContents()).join("\n"), /^a_function_whose.*$/);

  await page.locator("#reset").click();
  assert.equal(await percentOfWidth(page, /^price@/), 60);
  assert.equal(await page.locator(".match").count(), 0);
});

test("a flame graph hides frames, and shows own time", async (t) => {
  const page = await openShop(t);
  assert.equal(
    await numbersOf(page, /^price@/),
    "Total: 60 samples (60.00%)     Own: 0 samples (0.00%)",
  );
  assert.equal(await box(page, /^_PyEval_EvalFrameDefault/).count(), 1);
  await choose(page, "Hide the interpreter");
  assert.equal(await box(page, /Py|^python3\.|^_start/).count(), 0);
  assert.equal(
    await numbersOf(page, /getppid$/),
    "Total: 60 samples (60.00%)     Own: 0 samples (0.00%)",
  );
  await choose(page, "Hide the kernel");
  assert.equal(
    await numbersOf(page, /getppid$/),
    "Total: 60 samples (60.00%)     Own: 60 samples (60.00%)",
  );
});

test("a flame graph turns over", async (t) => {
  const page = await openShop(t);
  for (const name of ["Hide the interpreter", "Hide the kernel", "Turn over"])
    await choose(page, name);
  const labels = await page.locator(".labelled").allTextContents();
  assert.match(labels.slice(0, 3).join(" "), /^all \w*getppid price@/);
  assert.ok(await isInWindow(box(page, /^all$/)));
  assert.equal(
    await numbersOf(page, /getppid$/),
    "Own: 100 samples (100.00%)     With what it calls: 100 samples (100.00%)",
  );
  assert.equal(await numbersOf(page, /^receipt@/), "Total: 29 samples (29.00%)");
});

test("a flame graph compares with a base", async (t) => {
  // The base has twice the total. In it, `price` has 20% and is on another line, and `refund` has 40%.
  const base = profileShop("-f folded")
    .replace(/\d+$/gm, (count) => String(2 * Number(count)))
    .replace(/^(.*;)price@(.*?):7(;.*) 120$/m, "$1price@$2:99$3 40\n$1refund@$2:1$3 80");
  writeFileSync(`${scratch}/base.folded`, base);
  const page = await open(t, profileShop("-f flamegraph --base $SCRATCH/base.folded"));
  /** @param {RegExp} name */
  const colourOf = (name) => box(page, name).evaluate((element) => element.style.backgroundColor);
  assert.match(
    (await numbersOf(page, /^price@/)) ?? "",
    /^Total: 60 samples \(60.00%, was 20.00%\)/,
  );
  assert.equal(await colourOf(/^price@/), "rgb(255, 105, 90)");
  assert.equal(await colourOf(/^receipt@/), "rgb(232, 232, 232)");
  assert.equal(await box(page, /^refund@/).count(), 0);
  await choose(page, "Widths of the base");
  assert.equal(await percentOfWidth(page, /^refund@/), 40);
  assert.equal(await colourOf(/^refund@/), "rgb(90, 155, 255)");
});

test("a flame graph keeps light stacks, and traced text stays text", async (t) => {
  const name = `</metadata><script>throw 1</script>]]>"&\\`;
  shell(`cat >$SCRATCH/light.cs <<'END'
    tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
      @[${JSON.stringify(name)}, 0, ustack(1)] = sum(999000);
      for ($i : 0..1000) { @["light", $i, ustack(1)] = sum(1); }
    }\nEND`);
  const page = await open(
    t,
    shell("corescope -f flamegraph $SCRATCH/light.cs -c 'getppid --calls 1'"),
  );
  await box(page, /metadata/).hover();
  assert.equal(await page.locator("#name").textContent(), name);
  await page.locator("#search").fill("^999$");
  assert.equal(await page.locator("#matched").textContent(), "Matched: 1 (0.00%)");
  await page.locator(".narrow.match").hover();
  assert.equal(await page.locator("#numbers").textContent(), "Total: 1,000 (0.10%)");
});
