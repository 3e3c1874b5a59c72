// Colours a script by the look of its words. It judges nothing: all that the editor knows about the
// language comes from the corescope command.
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { classHighlighter } from "@lezer/highlight";

/** A probe's name has a colon with no space after it, as in `uprobe:/bin/sh:main` or `file:*`. */
export const probeName = /[A-Za-z_]\w*:(?:[\w*?.:+-]|\$\{\w+\}|(?<=:\S*)\/(?=\S*:))*/;

const looks: [RegExp, string | null][] = [
  [/^(\/\/|#!).*/, "comment"],
  [/^"(\\.|[^"\\])*"?/, "string"],
  [/^@\w*/, "labelName"],
  [/^\$\w+/, "variableName"],
  [/^\d[\w]*(\.\d+)?/, "number"],
  [new RegExp(`^(?=\\w+:\\S)${probeName.source}|^(begin|end)\\b`), "typeName"],
  [
    /^(argument|const|else|enum|event|fire|fn|for|global|if|import|let|macro|option|return|while)\b/,
    "keyword",
  ],
  [/^\.?\w+/, null],
];

const language = StreamLanguage.define({
  startState: () => ({ isInComment: false }),
  token(stream, state) {
    if (state.isInComment || stream.match("/*")) {
      state.isInComment = !stream.match(/^.*?\*\//);
      if (state.isInComment) stream.skipToEnd();
      return "comment";
    }
    const look = looks.find(([pattern]) => stream.match(pattern));
    if (!look) stream.next();
    return look?.[1] ?? null;
  },
  languageData: {
    commentTokens: { line: "//" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
  },
});

export const colours = [language, syntaxHighlighting(classHighlighter)];
