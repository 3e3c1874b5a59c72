// Prints results as GoogleTest does, which is the form that tests/run counts.
import { inspect } from "node:util";

/** @param {AsyncIterable<import("node:test/reporters").TestEvent>} events */
export default async function* report(events) {
  let count = 0;
  for await (const { type, data } of events) {
    if (type !== "test:pass" && type !== "test:fail") continue;
    count++;
    yield `[ RUN      ] ${data.name}\n`;
    if (type === "test:fail") yield `${inspect(data.details.error.cause ?? data.details.error)}\n`;
    const result = type === "test:fail" ? "  FAILED  " : data.skip ? "  SKIPPED " : "       OK ";
    yield `[${result}] ${data.name} (${Math.round(data.details.duration_ms)} ms)\n`;
  }
  yield `[==========] ${count} tests ran.\n`;
}
