import { groupBy, type Json, printable, stringifyJson, truncate } from "../../base/index.js";
import {
  type GuardReport,
  type GuardResult,
  instructionsOwner,
  type LockChange,
  type ScannedField,
  type Span,
  sentences,
  showInvisible,
  wholeSentences,
} from "../../guard/index.js";
import type { Io } from "../io.js";

const COLOURS = { high: "red", medium: "yellow", low: "dim" } as const;
const MOST_PASSAGES_A_FIELD = 10;
const LONGEST_PASSAGE = 400;
const CONTEXT = 80;

export function describeGuard(result: GuardResult, changes: readonly LockChange[], notes: string[], io: Io): string {
  const { scanned, report } = result;
  const tools = scanned.map(({ name, fields }) => {
    const lines = fields.flatMap((field) => describeField(field, io));
    return lines.length === 0 ? [] : [io.style("bold", visible(name)), ...lines];
  });
  const caveat =
    "This scan is a heuristic, and misses some instructions. Read the tools of a server that you do not trust.";
  const blocks = [
    ...tools,
    describeCleaning(report, io),
    ...changes.map((change) => describeChange(change, io)),
    [report.summary, ...notes.map(printable), io.style("dim", caveat)],
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** Each flagged passage once, marked in its sentence, above the rules that it trips. */
function describeField({ field, text, hits }: ScannedField, io: Io): string[] {
  if (hits.length === 0) return [];
  const passages = groupBy(hits, ({ mark }) => `${mark.start}-${mark.end}`);
  const all = sentences(text);
  const lines = [...passages.values()].slice(0, MOST_PASSAGES_A_FIELD).flatMap((same) => {
    return same.flatMap(({ mark, finding: { id, severity, rule_id, message } }, index) => {
      const rule = `    ${io.style(COLOURS[severity], severity.padEnd(6))} ${rule_id}  ${visible(message)}`;
      if (index > 0) return [rule];
      const heading = `  ${io.style("cyan", visible(field))}  ${io.style("dim", `id ${id}`)}`;
      return [heading, `    ${marked(text, mark, wholeSentences(mark, all), io)}`, rule];
    });
  });
  const more = passages.size - MOST_PASSAGES_A_FIELD;
  return more > 0 ? [...lines, `  and ${more} more in ${visible(field)}; --json lists them all`] : lines;
}

function marked(text: string, mark: Span, sentence: Span, io: Io): string {
  const before = text.slice(Math.max(sentence.start, mark.start - CONTEXT), mark.start);
  const after = truncate(text.slice(mark.end, sentence.end), CONTEXT);
  const passage = truncate(visible(text.slice(mark.start, mark.end)), LONGEST_PASSAGE);
  return `${visible(before)}${io.style("inverse", `»${passage}«`)}${visible(after)}`;
}

function describeCleaning({ removed, kept }: GuardReport, io: Io): string[] {
  const passage = ({ tool, field, text }: GuardReport["removed"][number]): string =>
    `${visible(tool)}, ${visible(field)}: ${truncate(visible(text), CONTEXT)}`;
  const lines = [
    ...removed.map((entry) => `${io.style("green", "Removed")} ${passage(entry)}`),
    ...kept.map((entry) => `${io.style("yellow", "Kept")}    ${passage(entry)} (${entry.reason})`),
  ];
  return [...new Set(lines)];
}

export function describeChange({ tool, server, status, differences }: LockChange, io: Io): string[] {
  const name = server === null || tool === instructionsOwner(server) ? tool : `${tool} (${server})`;
  const verdict = { new: "is new", changed: "has changed", removed: "is gone" }[status];
  const lines = differences.flatMap(({ path, before, after }) => {
    const [gone, added] = changedParts(before, after);
    return [
      `  ${io.style("cyan", visible(path))}`,
      ...gone.map((part) => io.style("red", `    - ${visible(part)}`)),
      ...added.map((part) => io.style("green", `    + ${visible(part)}`)),
    ];
  });
  return [`${io.style("bold", visible(name))} ${verdict}`, ...lines];
}

/** Of two texts, only the sentences that differ; of anything else, the two values. */
function changedParts(before: Json | undefined, after: Json | undefined): [string[], string[]] {
  const split = (value: Json | undefined): string[] =>
    typeof value === "string" ? sentences(value).map(({ start, end }) => value.slice(start, end)) : [];
  const [old, now] = [new Set(split(before)), new Set(split(after))];
  const gone = [...old].filter((sentence) => !now.has(sentence));
  const added = [...now].filter((sentence) => !old.has(sentence));
  const areTexts = [before, after].every((value) => value === undefined || typeof value === "string");
  if (areTexts && gone.length + added.length > 0) return [gone, added];
  const whole = (value: Json | undefined): string[] => (value === undefined ? [] : [stringifyJson(value)]);
  return [whole(before), whole(after)];
}

/** A tool's text on one line, with nothing in it that a terminal would obey or hide. */
function visible(text: string): string {
  const oneLine = showInvisible(text).replace(/\s+/g, (blank) => {
    if (blank.length >= 12 && !/^\r?\n *$/.test(blank)) return `<${blank.length} blanks>`;
    return /[\n\r\u2028\u2029]/.test(blank) ? " ⏎ " : blank;
  });
  return printable(oneLine);
}
