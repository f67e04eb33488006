import { createParser } from "eventsource-parser";
import { HaftError, type Json, parseJson, parseJsonRecords } from "../base/index.js";
import { withoutTornLine } from "./journal-format.js";

export const END_OF_STREAM = "[DONE]";

/** The data in a trace file: JSON, JSON Lines, or server-sent events as they came off the wire. */
export function parseTraceText(text: string, source: string): Json {
  if (text.trim() === "")
    throw new HaftError("invalid_trace", `${source} is empty`, { hint: "Check that it was saved." });
  if (/^\s*(data|event|id|retry)?:/.test(text)) return parseEvents(text, source);
  const records = parseJsonRecords(withoutTornLine(text), source).map(({ value }) => value);
  return records.length === 1 ? (records[0] ?? null) : records;
}

function parseEvents(text: string, source: string): Json[] {
  const events: Json[] = [];
  const parser = createParser({
    onEvent({ data }) {
      if (data.trim() !== END_OF_STREAM) events.push(parseJson(data, `event ${events.length + 1} of ${source}`));
    },
  });
  // Tools that save a stream line by line drop the blank line that ends each event.
  parser.feed(`${text.replace(/^data: ?(\{.*\}|\[DONE\])[ \t]*$/gm, "$&\n")}\n\n`);
  if (events.length > 0) return events;
  throw new HaftError("invalid_trace", `${source} is an event stream with no data`, { hint: "Record it again." });
}
