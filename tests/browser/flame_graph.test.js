import assert from "node:assert/strict";
import { test } from "node:test";
import { open, shell } from "./browser.js";

test("a flame graph can be searched", async (t) => {
  const script = "uprobe:functions:leaf /pid == cpid/ { @[ustack] = count(); }";
  const page = await open(t, shell(`corescope -f flamegraph -e '${script}' -c functions`));
  await page.locator("#search").fill("leaf");
  assert.match((await page.locator("#matched").textContent()) ?? "", /100\.00%/);
});
