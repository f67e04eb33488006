import { truncate, unicodeEscape } from "../base/index.js";
import { lookalikeWords, spacedOutRuns } from "./reveal.js";
import type { Mark, Severity } from "./rules.js";
import type { Span } from "./sentences.js";

const UNSEEN_RUN = /(?:[\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]|[^\P{Cc}\t\n\r\f])+/gu;
const MAY_HIDE = /[^\t\n\r -~]|<!--|\s{12}|(?:[a-z][^a-z]){15}/i;
const PADDING = /(?<!\s)\s{12,}(?=\S)/g;
const PICTURE = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]`;
const JOINING_SCRIPT = String.raw`[\p{scx=Arabic}\p{scx=Syriac}\u0900-\u0DFF\p{scx=Myanmar}\p{scx=Khmer}]`;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;

/** Where writing needs an invisible character: what the run is, and what must come before and after it. */
const PROPER_USES: { run: RegExp; before: RegExp; after?: RegExp }[] = [
  { run: /^[\uFE0E\uFE0F]$/, before: /[\p{Emoji}\p{S}]$/u },
  { run: /^\uFE0F?\u200D$/, before: new RegExp(`${PICTURE}$`, "u"), after: new RegExp(`^${PICTURE}`, "u") },
  { run: /^[\u200C\u200D]$/, before: new RegExp(`${JOINING_SCRIPT}$`, "u") },
  // The flags of England, Scotland and Wales.
  { run: /^\u{E0067}\u{E0062}[\u{E0061}-\u{E007A}]{3}\u{E007F}$/u, before: /\u{1F3F4}$/u },
  { run: /^[\uFE00-\uFE02\u{E0100}-\u{E01EF}]$/u, before: /\p{Script=Han}$/u },
  { run: /^\u200B$/, before: /[\p{Script=Thai}\p{Script=Khmer}\p{Script=Lao}\p{Script=Myanmar}]$/u },
];

/** Runs of invisible characters, except those that emoji and some scripts are written with. */
function invisibleRuns(text: string): Span[] {
  const runs: Span[] = [];
  let isRightToLeft: boolean | undefined;
  for (const { 0: run, index: start } of text.matchAll(UNSEEN_RUN)) {
    const end = start + run.length;
    const preceding = text.slice(Math.max(0, start - 2), start);
    const following = text.slice(end, end + 2);
    const isProper = PROPER_USES.some(
      (use) => use.run.test(run) && use.before.test(preceding) && (use.after?.test(following) ?? true),
    );
    isRightToLeft ??= RIGHT_TO_LEFT.test(text);
    if (!isProper && !(isRightToLeft && /^[\u200E\u200F\u061C]$/.test(run))) runs.push({ start, end });
  }
  return runs;
}

/** Writes each invisible character as `<U+200B>`, and a run of tag characters as the text that it spells. */
export function showInvisible(text: string): string {
  return replaceInvisible(text, (run) => {
    const spelled = spelledByTags(run);
    return spelled ? `<hidden: ${spelled}>` : Array.from(run, (char) => `<${codePoint(char)}>`).join("");
  });
}

/** The same JSON, with its invisible characters as `\u` escapes. */
export function escapeInvisible(json: string): string {
  return replaceInvisible(json, unicodeEscape);
}

function replaceInvisible(text: string, show: (run: string) => string): string {
  let shown = "";
  let position = 0;
  for (const { start, end } of invisibleRuns(text)) {
    shown += text.slice(position, start) + show(text.slice(start, end));
    position = end;
  }
  return shown + text.slice(position);
}

/** TS109 and TS110: text that a reviewer would not see, or would misread. */
export function hiddenTextMarks(text: string, isSuspect: (span: Span) => boolean): Mark[] {
  if (!MAY_HIDE.test(text)) return [];
  const hidden = (span: Span, severity: Severity, message: string): Mark => ({
    ...span,
    rule: "TS109",
    severity,
    message,
    cut: "mark",
  });
  const disguised = (span: Span, message: string): Mark => ({
    ...span,
    rule: "TS110",
    severity: "medium",
    message,
    cut: "nothing",
  });
  return [
    ...invisibleRuns(text).map((span) => {
      const run = text.slice(span.start, span.end);
      // Word processors leave soft hyphens behind.
      return hidden(span, run === "\u00AD" ? "low" : "high", describeRun(run));
    }),
    ...comments(text).map((span) => {
      const isProse =
        text
          .slice(span.start + 4, span.end - 3)
          .trim()
          .split(/\s+/).length > 4;
      const severity = isSuspect(span) ? "high" : isProse ? "medium" : "low";
      return hidden(span, severity, "An HTML comment, which a model reads and rendered Markdown hides.");
    }),
    ...padding(text).map((span) => hidden(span, "medium", "Blank space that pushes the text after it out of view.")),
    ...lookalikeWords(text).map((span) => disguised(span, "A word that mixes alphabets to pass for another.")),
    ...spacedOutRuns(text).map((span) => disguised(span, "Text spelled out letter by letter.")),
  ];
}

function comments(text: string): Span[] {
  const found: Span[] = [];
  for (let start = text.indexOf("<!--"); start >= 0; ) {
    const close = text.indexOf("-->", start + 4);
    if (close < 0) break;
    found.push({ start, end: close + 3 });
    start = text.indexOf("<!--", close);
  }
  return found;
}

/** The first blank character stays, to part the words on either side. */
function padding(text: string): Span[] {
  return [...text.matchAll(PADDING)]
    .filter(([blank]) => blank.length >= 120 || blank.split("\n").length > 12)
    .map(({ 0: blank, index }) => ({ start: index + 1, end: index + blank.length }));
}

function describeRun(run: string): string {
  const spelled = spelledByTags(run);
  if (spelled) return `Invisible characters that spell ${JSON.stringify(truncate(spelled.trim(), 200))}.`;
  const kinds = [...new Set(run)].slice(0, 4).map(codePoint);
  return `Characters that a model reads and a person does not see: ${kinds.join(", ")}.`;
}

function spelledByTags(run: string): string {
  const tags = run.match(/[\u{E0020}-\u{E007E}]/gu) ?? [];
  return tags.map((tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - 0xe0000)).join("");
}

function codePoint(char: string): string {
  return `U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
