import { type Child, h } from "./dom.js";

/** Past this, a span for each token costs more than the colour is worth. */
export const LONGEST_TINTED = 60_000;

// No highlighter has grammars for the formats, so this knows only what most notations share.
const STRING = String.raw`(?<!\\)"(?:[^"\\\n]|\\.)*"`;
const TOKEN = new RegExp(
  [
    `(?<key>${STRING}(?=:))`,
    `(?<string>${STRING})`,
    String.raw`(?<comment>(?<!\S)(?:\/\/ |\/\*|# |\* |\*\/).*)`,
    String.raw`(?<tag><\/?[A-Za-z|][\w:.|-]*>?|\/>|^ *(?:export |declare )?(?:function|interface|type|def|class)\b)`,
    String.raw`(?<literal>(?<![\w.-])(?:-?\d+(?:\.\d+)?|true|false|null)(?![\w-]))`,
  ].join("|"),
  "gm",
);

/** The same text, with its strings, keys, tags, numbers and comments in spans. */
export function tint(text: string): Child {
  if (text.length > LONGEST_TINTED) return text;
  const pieces: Child[] = [];
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    pieces.push(text.slice(end, index), h("span", { class: `tint-${kind}` }, token));
    end = index + token.length;
  }
  return [pieces, text.slice(end)];
}

/** A block of code that the keyboard can scroll. */
export function codeBlock(label: string, text: string): HTMLElement {
  return h("pre", { class: "code", tabindex: 0, role: "group", "aria-label": label }, tint(text));
}
