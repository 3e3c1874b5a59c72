// Loads the test files into one process, so that they share one browser. One module imports them
// all, so that no test can end, and close the browser, before the last file is loaded.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const imports = process.argv.slice(2).map((file) => `import "${pathToFileURL(resolve(file))}";`);
await import(`data:text/javascript,${encodeURIComponent(imports.join("\n"))}`);
