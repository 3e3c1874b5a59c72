import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

// Traced text must stay text, so a viewer never hands a string to the browser as markup or as code.
const markupProperties = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Use textContent, so that traced text stays text.",
}));

const textStaysText = {
  "no-eval": "error",
  "no-implied-eval": "error",
  "no-new-func": "error",
  "no-restricted-properties": ["error", ...markupProperties],
};

export default [
  { ignores: ["build/", "build-*/", "tests/cases/", "tests/workloads/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // A viewer is a plain script inside a picture, so it cannot import anything.
    files: ["runtime/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: textStaysText,
  },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["site/page/*.ts"] })),
  { files: ["site/page/*.ts"], rules: textStaysText },
  { files: ["site/generate/*.js"], languageOptions: { globals: globals.node } },
  {
    // A test runs in Node, and hands some of its functions to the page.
    files: ["tests/browser/*.js", "tests/site/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
