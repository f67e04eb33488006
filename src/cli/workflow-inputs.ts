import { HaftError, tryParseJson } from "../base/index.js";
import { readText, sourceName } from "../system/node.js";
import { type Dict, isDict, readValue } from "../workflow/node.js";
import type { Flag } from "./command.js";
import type { Io } from "./io.js";

/** On the commands that take these, `--json` is the input. */
export const jsonInputFlags = {
  json: { type: "string", value: "OBJECT", help: "The input, as a JSON object" } as Flag,
  jsonFile: { type: "string", value: "FILE", help: "The same from a file, or - for stdin" },
} as const satisfies Record<string, Flag>;

/** Merges the file, the object and each `--arg`, the later winning key by key. */
export async function readInputs(flags: { json?: unknown; jsonFile?: string; arg?: string[] }, io: Io): Promise<Dict> {
  const { json, jsonFile, arg = [] } = flags;
  const fileText =
    jsonFile === undefined ? undefined : await readText(jsonFile, jsonFile === "-" ? { stdin: io.stdin } : {});
  const inputs = new Map([
    ...(fileText === undefined ? [] : readObject(fileText, sourceName(jsonFile ?? ""))),
    ...(typeof json === "string" ? readObject(json, "--json") : []),
  ]);
  for (const pair of arg) {
    const [, key = "", text] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    if (text === undefined || key.trim() === "")
      throw new HaftError("invalid_input", "an --arg has no name and =", { hint: "Write it as --arg topic=otters." });
    inputs.set(key.trim(), tryParseJson(text) === undefined ? text : readValue(text));
  }
  return inputs;
}

function readObject(text: string, source: string): Dict {
  const value = readValue(text, source);
  if (isDict(value)) return value;
  throw new HaftError("invalid_input", `${source} is not a JSON object`, { hint: 'Write it as {"topic": "otters"}.' });
}
