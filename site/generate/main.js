// Writes all of the site but the engine: the page with the lessons in it, its scripts, the files that
// the lessons use, the manual and the licence notices. site/build runs this at the top of the checkout.
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { readLessons } from "./lessons.js";
import { escape, markdownFor } from "./markdown.js";

const [site, engineNotices] = process.argv.slice(2);

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

/** @type {(folder: string, pattern: RegExp) => string[]} */
const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name));

/** @type {(path: string, text: string) => void} */
function write(path, text) {
  mkdirSync(dirname(join(site, path)), { recursive: true });
  writeFileSync(join(site, path), text);
}

/**
 * Fills the places marked <!--NAME--> in a file of site/page.
 * @type {(name: string, parts: Record<string, string>) => string}
 */
const fill = (name, parts) =>
  read(`site/page/${name}`).replace(/<!--(\w+)-->/g, (_, part) => parts[part]);

function writePage() {
  const { lessons, sheets, html } = readLessons(filesIn("docs/lessons", /\.md$/));
  const recordings = filesIn("recordings", /\.(rec|dat|perf)$/);
  for (const path of recordings) cpSync(path, join(site, path));

  /** @type {import("../page/course.js").Course} */
  const course = {
    lessons,
    sheets,
    recordings,
    tools: Object.fromEntries(
      filesIn("scripts", /\.cs$/).map((path) => [basename(path), read(path)]),
    ),
    files: Object.fromEntries(filesIn("docs/lessons", /\.cs$/).map((path) => [path, read(path)])),
  };
  // Otherwise a "</script>" in a string would end the element.
  const json = JSON.stringify(course).replaceAll("<", "\\u003c");
  write("index.html", fill("index.html", { lessons: html, course: json }));
}

function writeManual() {
  for (const path of filesIn("docs", /\.(png|svg)$/)) cpSync(path, join(site, path));
  for (const path of filesIn("docs", /\.md$/)) {
    const text = read(path);
    const page = fill("manual.html", {
      title: escape(text.slice("# ".length, text.indexOf("\n"))),
      top: relative(dirname(path), "."),
      text: markdownFor(path, dirname(path)).parse(text, { async: false }),
    });
    write(path.replace(/\.md$/, ".html"), page);
  }
}

/** Gives the folders of the packages that went into the scripts. */
async function writeScripts() {
  const { metafile } = await build({
    entryPoints: ["main.ts", "worker.ts", "style.css"].map((name) => `site/page/${name}`),
    outdir: site,
    bundle: true,
    format: "esm",
    target: "es2022",
    external: ["./engine.js"],
    minify: true,
    metafile: true,
  });
  const packageOf = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
  return new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(packageOf)?.[0] ?? []));
}

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version } = JSON.parse(read(`${folder}/package.json`));
  return `==== ${name} ${version} ====\n\n${read(`${folder}/LICENSE`)}`;
}

writePage();
writeManual();
const packages = [...(await writeScripts())].sort();
write("NOTICES.txt", [read(engineNotices), ...packages.map(noticeOf)].join("\n"));
