// The page must print what the command line prints: for each exercise, each example and each tool.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { commandLine, downloaded, results, top, visit, write } from "./site.js";

/** @type {(page: import("./site.js").Page, lesson: string) => Promise<void>} */
async function goTo(page, lesson) {
  await page.locator("#lessons").selectOption(lesson);
  await page.locator(`#lesson-${lesson}`).waitFor();
}

test("each exercise takes its answer and refuses a slip, as the command line does", async (t) => {
  const numbers = commandLine("docs/lessons/exercise").stdout.match(/^[\d.]+/gm) ?? [];
  assert.ok(numbers.length >= 20);
  const slips = readFileSync(`${top}tests/cases/course/data/slips.tsv`, "utf8")
    .split("\n")
    .map((line) => line.split("\t"));

  const page = await visit(t);
  for (const number of numbers) {
    await goTo(page, number.split(".")[0]);
    await page.locator(`[data-open="exercise-${number}"]`).click();
    const answer = commandLine(`docs/lessons/exercise ${number} --answer`).stdout;
    const [, piece, slip] = slips.find((row) => row[0] === number) ?? assert.fail(number);

    for (const script of [answer.replace(piece, () => slip), answer]) {
      await write(page, script);
      await page.keyboard.press("Control+Shift+Enter");
      const checker = commandLine(`docs/lessons/exercise ${number} script.cs`, script);
      assert.equal(checker.status, script === answer ? "0" : "1", number);

      const { stdout, stderr } = await results(page);
      const printed = stdout.replace(/^\n/gm, "") || "(Your script prints nothing.)\n";
      const verdict = await page.locator("#verdict:not(:empty)").textContent();
      assert.equal(`${number}\n${printed}\n${verdict}\n`, `${number}\n${checker.stdout}`);
      assert.equal(stderr, checker.stderr, number);
    }
  }
  const all = numbers.length;
  assert.equal(await page.locator("#progress").textContent(), `${all} of ${all} solved`);
});

test("each example prints what its command does", async (t) => {
  const page = await visit(t);
  const commands = await page.locator(".command").evaluateAll((blocks) =>
    blocks.map((block) => ({
      lesson: block.closest("article")?.id.replace("lesson-", "") ?? "",
      command: block.querySelector("kbd")?.textContent ?? "",
      id: block.querySelector("button")?.dataset.run,
    })),
  );
  const examples = commands.filter(({ command }) => /^(?!sudo)[^]*--replay/.test(command));
  assert.ok(examples.length >= 20);
  for (const { lesson, command, id } of examples) {
    await goTo(page, lesson);
    await page.locator(`[data-run="${id}"]`).click();
    // The page has no -e, and a picture's title names the script's file.
    const [, program] = command.match(/-e '([^']*)'/) ?? [];
    const toStdout = command.replace(/ (-o|>) ~\S+/, "").replace(/-e '[^']*'/, "script.cs");
    const expected = commandLine(toStdout, program);
    const shown = await results(page);
    if (command.includes(" -f ")) shown.stdout = await downloaded(page);
    assert.deepEqual({ command, ...shown }, { command, ...expected, status: "0" });
  }
});

test("each tool runs, or is refused, as on the command line", async (t) => {
  const page = await visit(t, undefined, { timezoneId: "UTC" });
  const recordings = await page
    .locator("#recording option")
    .evaluateAll((options) => options.map((option) => option.getAttribute("value") ?? ""));
  let ran = 0;
  for (const tool of readdirSync(`${top}scripts`)) {
    await page.locator("#sheet").selectOption({ label: tool });
    const script = readFileSync(`${top}scripts/${tool}`, "utf8");
    for (const recording of recordings) {
      const expected = commandLine(
        `mv script.cs ${tool}; corescope --replay ${recording} ${tool}`,
        script,
      );
      // Most tools need events that a recording lacks, and one refusal for each tool is enough.
      if (expected.status !== "0" && recording !== recordings[0]) continue;
      ran += Number(expected.status === "0");
      await page.locator("#recording").selectOption(recording);
      await page.locator("#flags").press("Enter");
      assert.deepEqual(
        { tool, recording, ...(await results(page)) },
        { tool, recording, ...expected },
      );
    }
  }
  assert.ok(ran >= 15, `only ${ran} runs had results`);
});
