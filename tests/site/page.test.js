// What the page offers around a script, tried as a student would.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { commandLine, downloaded, folder, home, pictureIn, requests } from "./site.js";
import { results, run, scriptIn, top, visit, write } from "./site.js";

/** @typedef {import("./site.js").Page} Page */

const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
  statSync(join(folder, path)).isFile(),
);
const countSwitches = "tracepoint:sched:sched_switch { @[cpu] = count(); }";
const switches = "\n\n@[0]: 251\n@[1]: 920\n";

/** @type {(page: Page, name: string, bytes: Buffer) => ReturnType<typeof results>} */
async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, content }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(content)], name));
      return transfer;
    },
    { name, content: [...bytes] },
  );
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
  return results(page);
}

test("the site is small, has its notices, and no broken link", () => {
  const sizes = files
    .filter((path) => !path.startsWith("recordings/"))
    .map((path) => gzipSync(readFileSync(join(folder, path))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) <= 5e6);

  const notices = readFileSync(join(folder, "NOTICES.txt"), "utf8");
  for (const name of [/@codemirror\/view/, /shlex/, /emscripten/i]) assert.match(notices, name);

  for (const path of files.filter((one) => one.endsWith(".html"))) {
    const links = readFileSync(join(folder, path), "utf8").matchAll(
      /<\w[^<>]* (?:href|src)="([^":#]+)["#]/g,
    );
    for (const [, link] of links)
      assert.ok(existsSync(join(folder, dirname(path), link)), `${path}: ${link}`);
  }
});

test("a new visitor sees a result, and neither the page nor its worker can connect elsewhere", async (t) => {
  const page = await visit(t);
  assert.match((await results(page)).stdout, /^ 755 ms {2}ping_pong$/m);
  // This is the test's own server, under a name that makes it another host to the browser.
  const elsewhere = home.replace("127.0.0.1", "localhost");
  /** @param {string} url */
  const send = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "sent",
      () => "refused",
    );
  assert.equal(await page.evaluate(send, home), "sent");
  assert.equal(await page.evaluate(send, elsewhere), "refused");
  assert.equal(await page.workers()[0].evaluate(send, elsewhere), "refused");
});

test("a mistake is underlined as it is typed, with its remedy", async (t) => {
  const page = await visit(t);
  await write(page, 'begin {\n\tprint("é😀"); print(comn);\n}');
  const mark = page.locator(".cm-lintRange-error");
  assert.equal(await mark.textContent(), "comn");
  await mark.hover();
  assert.match(await page.locator(".cm-diagnostic").innerText(), /did you mean `comm`/);

  await write(page, "uprobe:libsqlite3:sqlite3_step { print(str(arg3)); }");
  await page.locator(".cm-lintRange-error", { hasText: "uprobe" }).waitFor();
  await page.locator("#recording").selectOption({ label: "queries.rec" });
  await page.locator(".cm-lintRange-error", { hasText: "arg3" }).waitFor();
  await write(page, "uprobe:libsqlite3:sqlite3_step { print(comm); }");
  await mark.waitFor({ state: "detached" });
});

test("probes, fields, functions and maps are completed", async (t) => {
  const page = await visit(t);
  /** @type {(typed: string, wanted: string) => Promise<void>} */
  async function complete(typed, wanted) {
    await page.keyboard.type(typed);
    await page.locator(".cm-completionLabel").getByText(wanted, { exact: true }).click();
  }
  await page.locator("#sheet").selectOption("own");
  await page.locator(".cm-content").focus();
  await complete("sched_swi", "tracepoint:sched:sched_switch");
  await complete(" { @next[args.next_c", "next_comm");
  await complete("] = cou", "count");
  await complete("(); } thread:on", "thread:on_cpu");
  await complete(" /args.wai", "waited");
  await complete(" > 0/ { clear(@n", "@next");
  assert.equal(
    await scriptIn(page),
    "tracepoint:sched:sched_switch { @next[args.next_comm] = count(); } thread:on_cpu /args.waited > 0/ { clear(@next)}",
  );
});

test("probes, fields and functions are explained, by pointer and by key", async (t) => {
  const page = await visit(t);
  await write(page, "t:sched:sched_switch { @ = hist(\nargs.prev_prio\n); }\nthread:woken {}");
  /** Waits for it, and then points elsewhere, so that it closes. @param {string} hasText */
  async function explanation(hasText) {
    await page.locator(".explanation", { hasText }).waitFor();
    await page.mouse.move(0, 0);
    await page.keyboard.press("Control+Home");
    await page.locator(".explanation").waitFor({ state: "detached" });
  }
  await page.locator(".tok-typeName").first().hover();
  await explanation("char next_comm[16]");
  await page
    .locator(".cm-line")
    .nth(1)
    .hover({ position: { x: 70, y: 8 } });
  await explanation("int prev_prio");
  await page.locator(".tok-typeName").last().hover();
  await explanation("joins the run queue");

  for (const key of ["End", "ArrowLeft", "ArrowLeft", "F1"]) await page.keyboard.press(key);
  await explanation(commandLine("corescope --help hist").stdout.trim());
});

test("pictures appear, work, and cannot reach the page", async (t) => {
  const page = await visit(t, `${home}#lesson=14`);
  const picture = pictureIn(page);
  await page.locator('[data-run="example-14.2"]').click();
  await picture.locator(".box", { hasText: /^sqlite3_step$/ }).click();
  assert.equal(await picture.locator("#name").textContent(), "sqlite3_step");
  await assert.rejects(
    picture.locator("#name").evaluate(() => window.top?.document.title),
    /SecurityError/,
  );

  await page.locator("#recording").selectOption({ label: "workloads.dat" });
  await page.locator("#format").selectOption("heatmap");
  await run(
    page,
    "t:syscalls:sys_exit_read { @bytes = hist(args.ret); } interval:ms:100 { print(@bytes); }",
  );
  await picture.locator(".plot").hover();
  assert.match((await picture.locator("#details").textContent()) ?? "", /\d s to \d/);

  await page.locator("#format").selectOption("timeline");
  await run(page, readFileSync(`${top}docs/lessons/states.cs`, "utf8"));
  await picture.locator("#viewer").getByText("Queued").first().waitFor();
});

test("printed markup stays text, and long output is cut but can be downloaded", async (t) => {
  const page = await visit(t);
  const markup = "<svg onload=alert(1)><b>é</b>";
  assert.equal((await run(page, `begin { print("${markup}"); }`)).stdout.trim(), markup);

  const long = 'begin { for ($i : 0..9000) { printf("%40d\\n", $i); } }';
  await run(page, long);
  assert.match(await page.locator("#text .note").innerText(), /too long to show/);
  const expected = commandLine("corescope script.cs --replay recordings/workloads.dat", long);
  assert.equal(await downloaded(page), expected.stdout);
});

test("a script that never ends can be stopped, and the next one runs", async (t) => {
  const page = await visit(t);
  await page.locator("#flags").fill("-B line");
  await write(page, 'interval:ms:1 { print("busy"); while (true) {} }');
  await page.locator("#run").click();
  await page.locator(".stdout", { hasText: "busy" }).waitFor();
  await page.locator("#stop").click();
  assert.equal((await results(page)).status, "Stopped.");
  assert.equal((await run(page, countSwitches)).stdout, switches);
});

test("work survives a reload, and a link carries it without overwriting any", async (t) => {
  const page = await visit(t, `${home}#lesson=6`);
  const script = '// 100% é & #1\nt:syscalls:sys_enter_read { @["a+b"] = count(); }';
  await page.locator('[data-open="exercise-6.1"]').click();
  await write(page, script);
  await page.locator("#flags").fill("-p 257");
  await page.locator('[data-run="example-6.1"]').click();
  await page.goto("about:blank");
  await page.goto(home);
  await page.locator('[data-open="exercise-6.1"]').click();
  assert.equal(await scriptIn(page), script);

  await page.locator("#share").click();
  const link = await page.locator("#text .note").innerText();
  const friend = await visit(t, link);
  assert.equal(await scriptIn(friend), script);
  await friend.locator("#run").click();
  assert.equal((await results(friend)).stdout.trim(), "@[a+b]: 1");
  await write(friend, "// changed");
  await friend.reload();
  assert.equal(await scriptIn(friend), "// changed");
  await friend.goto(link);
  await friend.locator(".cm-line", { hasText: "100%" }).waitFor();
  await friend.locator("#sheet").selectOption("link-1");
  assert.equal(await scriptIn(friend), "// changed");

  await page.locator("#reset").click();
  assert.equal(await page.locator("#flags").inputValue(), "-p 260");
  await page.locator(".cm-placeholder").waitFor();
  await page.locator(".cm-content").press("Control+z");
  assert.equal(await scriptIn(page), script);
});

test("a dropped recording runs a tool and stays in the browser, and a bad file gets a message", async (t) => {
  const page = await visit(t);
  await results(page);
  const good = readFileSync(`${top}recordings/sched.perf`);
  const asked = requests.length;
  assert.equal((await drop(page, "-my run.data", good)).status, "0");
  await page.locator("#sheet").selectOption({ label: "runqlat.cs" });
  await page.locator("#run").click();
  const expected = commandLine("corescope runqlat.cs --replay recordings/sched.perf");
  assert.equal((await results(page)).stdout, expected.stdout);
  assert.deepEqual(
    requests.slice(asked).filter((one) => !/^GET \S+\/(worker|engine)\.js$/.test(one)),
    [],
  );

  for (const bad of [Buffer.from("Dear diary"), Buffer.alloc(0), good.subarray(0, 5000)]) {
    const { status, stderr } = await drop(page, "bad.rec", bad);
    assert.equal(status, "1");
    assert.match(stderr, /^error: .*bad\.rec/);
    assert.equal(await page.locator("#recording").inputValue(), "yours/-my run.data");
  }

  await page.reload();
  await page.locator("#run").click();
  assert.match(await page.locator("#text .note").innerText(), /-my run.data is not open/);
  await page.locator("#file").setInputFiles({ name: "-my run.data", mimeType: "", buffer: good });
  await results(page);
  await page.locator("#run").click();
  assert.equal((await results(page)).stdout, expected.stdout);
});

test("an exercise can be done with the keyboard alone", async (t) => {
  const page = await visit(t);
  /** @param {string} selector */
  async function tabTo(selector) {
    for (let tabs = 0; tabs < 40; tabs++) {
      await page.keyboard.press("Tab");
      if (await page.locator(`${selector}:focus`).count()) return;
    }
    assert.fail(`Tab does not reach ${selector}`);
  }
  await tabTo("#next");
  await page.keyboard.press("Enter");
  await tabTo('[data-open="exercise-2.1"]');
  await page.keyboard.press("Enter");
  await page.keyboard.type("begin { while (true) {} }");
  await page.keyboard.press("Control+Enter");
  await page.keyboard.press("Escape");
  assert.equal((await results(page)).status, "Stopped.");

  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(countSwitches.replace("@", "@switches"));
  await tabTo("#check");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("#verdict:not(:empty)").textContent(), "Right.");
});

test("a phone shows the lesson or the script, and nothing sticks out", async (t) => {
  const page = await visit(t, `${home}#lesson=4`, {
    viewport: { width: 360, height: 700 },
    hasTouch: true,
  });
  /** @param {string} pane */
  async function assertFits(pane) {
    assert.deepEqual(await page.locator(pane).evaluate((one) => one.scrollWidth), 360);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }
  await assertFits("#lesson");
  await page.locator('[data-run="example-4.1"]').tap();
  assert.match((await results(page)).stdout, /@mean: 24/);
  await assertFits("#desk");
  await page.locator("#show-lesson").tap();
  await assertFits("#lesson");
});
