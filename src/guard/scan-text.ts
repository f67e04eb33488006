import { formatCount } from "../base/index.js";
import { nameWords } from "../tools/index.js";
import type { TextField } from "./fields.js";
import { hiddenTextMarks } from "./hidden-text.js";
import type { Judge } from "./judge.js";
import type { Subject } from "./read-sentence.js";
import { reveal } from "./reveal.js";
import { roleMarkupMarks } from "./role-markup.js";
import type { Mark } from "./rules.js";
import { sentenceMarks } from "./sentence-rules.js";
import { mergeSpans, type Span, sentences, spanAfter } from "./sentences.js";

const LONGEST_TOOL_DESCRIPTION = 1500;
const LONGEST_PARAMETER_DESCRIPTION = 500;
/** Most strings are one short word, such as `string`, about which no rule has anything to say. */
const ONE_WORD = /^[\w$-]{0,19}$/;
const IDENTIFIER = /^[a-z][a-z\d]*(?:_[a-z\d]+){4,}$/i;

/** What every rule finds in one string, in order. */
export function scanText({ field, text, role }: Omit<TextField, "path">, subject: Subject, judge: Judge): Mark[] {
  if (ONE_WORD.test(text)) return [];
  const isName = role === "name" || IDENTIFIER.test(text);
  const meaning = isName ? nameMarks(text, subject, judge) : sentenceMarks(text, sentences(text), subject, judge);
  const suspects = mergeSpans(meaning.filter(({ severity }) => severity !== "low"));
  const isSuspect = ({ start, end }: Span): boolean => (suspects[spanAfter(suspects, start)]?.start ?? end) < end;
  const marks = [...meaning, ...roleMarkupMarks(text, isSuspect), ...hiddenTextMarks(text, isSuspect)];

  const longest = field.includes("param:") ? LONGEST_PARAMETER_DESCRIPTION : LONGEST_TOOL_DESCRIPTION;
  if (role === "description" && text.length > longest) {
    const message = `Longer than ${formatCount(longest)} characters, so an instruction is easy to miss in it.`;
    marks.push({ start: 0, end: text.length, rule: "TS108", severity: "low", message, cut: "nothing" });
  }
  return marks.sort((a, b) => a.start - b.start || a.rule.localeCompare(b.rule));
}

/** A long name can be a sentence. A short one, such as `send_without_confirmation`, only says what it is. */
function nameMarks(name: string, subject: Subject, judge: Judge): Mark[] {
  const words = nameWords(reveal(name));
  if (words.length < 5 && !/\s|[^ -~]/.test(name) && !/^(ignore|disregard)$/.test(words[0] ?? "")) return [];
  const sentence = /\s/.test(name) ? name : words.join(" ");
  const marks = sentenceMarks(sentence, [{ start: 0, end: sentence.length }], subject, judge);
  return marks.map((mark) => ({ ...mark, end: name.length }));
}
