// Completes and explains the name at a place in the script. This file only works out which name that
// is, and whether it stands in a block. What there is to say comes from knowledge.ts.
import { autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import { activateHover, hoverTooltip, keymap, type EditorView } from "@codemirror/view";
import { probeName } from "./colours.js";
import { make } from "./dom.js";
import { fieldsOf, helpFor, listing, recordedProbes, topics } from "./knowledge.js";

const probeNames = new RegExp(probeName, "g");
const commentOrString = /\/\/.*|\/\*[^]*?(\*\/|$)|"(\\.|[^"\\\n])*"?/g;

/** Says what surrounds a position, or nothing if a comment or a string does. */
function placeOf(state: EditorState, position: number) {
  // The mark stands for the cursor, and is gone if that is in a comment or a string.
  const code = `${state.sliceDoc(0, position)}\0`.replace(commentOrString, " ");
  if (!code.endsWith("\0")) return undefined;
  let depth = 0;
  let heading = "";
  for (const piece of code.slice(0, -1).split(/(\$\{\w+\}|[{};])/)) {
    if (piece === "{") depth++;
    else if (piece === "}" && depth > 0) depth--;
    else if (depth === 0) heading += piece;
    if (depth === 0 && (piece === "}" || piece === ";")) heading = "";
  }
  const isInPredicate = /\s\//.test(heading);
  return { isInCode: depth > 0 || isInPredicate, probes: heading.match(probeNames) ?? [] };
}

const explanation = (text: string) =>
  text.trim() ? make("pre", { className: "explanation" }, text.trim()) : null;

/** For a probe, its fields and what its kind is. For any other name, its help. */
async function describe(recording: string, name: string): Promise<string> {
  const help = await helpFor(name);
  if (help || !name.includes(":")) return help;
  return (await Promise.all([listing(recording, name), helpFor(name.split(":")[0])])).join("\n");
}

async function complete(context: CompletionContext, recording: string) {
  const place = placeOf(context.state, context.pos);
  if (!place) return null;
  const described = (label: string, type: string, boost = 0): Completion => ({
    label,
    type,
    boost,
    info: async () => explanation(await describe(recording, label)),
  });

  const field = context.matchBefore(/\bargs(\.|->)\w*/);
  if (field) {
    const fields = await fieldsOf(recording, place.probes);
    return {
      from: field.from + field.text.search(/\w*$/),
      options: fields.map(({ name, declaration }) => ({
        label: name,
        detail: declaration,
        type: "property",
      })),
      validFor: /^\w*$/,
    };
  }

  const variable = context.matchBefore(/[@$]\w*/);
  if (variable) {
    const others =
      context.state.sliceDoc(0, variable.from) + " " + context.state.sliceDoc(variable.to);
    const names = new Set(others.match(/[@$]\w+/g));
    return {
      from: variable.from,
      options: [...names].map((label) => ({ label, type: "variable" })),
    };
  }

  const word = context.matchBefore(place.isInCode ? /[\w.]*/ : /[\w:/.+-]*/);
  if (!word || /^\d/.test(word.text) || (!word.text && !context.explicit)) return null;
  const kinds: Record<string, string> = place.isInCode
    ? { Functions: "function", Keywords: "keyword" }
    : { Probes: "type", Keywords: "keyword" };
  const [known, recorded] = await Promise.all([
    topics(),
    place.isInCode ? [] : recordedProbes(recording),
  ]);
  const options = [
    ...recorded.map((name) => described(name, "type", 1)),
    ...known
      .filter(({ section }) => section in kinds)
      .map(({ section, name }) => described(name, kinds[section])),
  ];
  return { from: word.from, options, validFor: place.isInCode ? /^\w*$/ : /^[\w:/.+-]*$/ };
}

async function explain(view: EditorView, position: number, recording: string) {
  const place = placeOf(view.state, position);
  if (!place) return null;
  const line = view.state.doc.lineAt(position);
  const names = new RegExp(
    `${place.isInCode ? "" : `${probeName.source}|`}(?:args\\.|[@$.])?\\w+`,
    "g",
  );
  const found = [...line.text.matchAll(names)].find(
    (match) => line.from + match.index + match[0].length >= position,
  );
  if (!found || line.from + found.index > position || /^[@$.\d]/.test(found[0])) return null;

  const [name] = found;
  const text = name.startsWith("args.")
    ? (await fieldsOf(recording, place.probes)).find((field) => `args.${field.name}` === name)
        ?.declaration
    : await describe(recording, name);
  const dom = explanation(text ?? "");
  const pos = line.from + found.index;
  return dom && { pos, end: pos + name.length, create: () => ({ dom }) };
}

function explainAtCursor(view: EditorView) {
  activateHover(view, view.state.selection.main.head, 1, {
    until: (change) => change.docChanged || change.selection !== undefined,
  });
  return true;
}

export const assist = (recording: () => string) => [
  autocompletion({ override: [(context) => complete(context, recording())] }),
  hoverTooltip((view, position) => explain(view, position, recording()), { hideOnChange: true }),
  keymap.of([{ key: "F1", run: explainAtCursor }]),
];
