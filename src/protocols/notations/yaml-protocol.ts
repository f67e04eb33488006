import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import { isObject, type Json, type JsonObject, limit, stringifyJson, unicodeEscape } from "../../base/index.js";
import { ANY, allowsNull, alternatives, itemType, type TypeView } from "../../tools/index.js";
import { defineProtocol } from "../protocol.js";
import type { Task } from "../reading/cursor.js";
import { addMember, type Reading } from "../reading/reading.js";
import { malformed, type Outcome, type Syntax } from "../reading/syntax.js";
import { memberType, valueFromText, valueToToken } from "../reading/text-value.js";
import { indentOf, isName, mayCall, takeBlock, takeLine, takeName } from "../reading/words.js";
import { ARGUMENT_KEYS } from "./json-calls.js";
import { objectFromLines } from "./key-value-protocol.js";

const yamlCall: Syntax = {
  id: "yaml_call",
  openEnded: true,
  *read(reading): Task<Outcome> {
    const { input, column } = reading;
    if (!/[ntf]/.test(input.peek()) || !/^(name|tool|function)$/.test(yield* takeName(input)) || !input.eat(":"))
      return "none";
    const name = (yield* takeLine(input)).trim().replace(/^(["'])(.*)\1$/, "$2");
    if (!mayCall(reading, name)) return "none";
    const { tool } = reading.open(name);
    let pastArguments = false;
    const lines = yield* takeBlock(reading, (line) => {
      if (indentOf(line) !== column) return indentOf(line) > column;
      const key = /^\s*([a-z_][\w-]*):/.exec(line)?.[1] ?? "name";
      const isSibling = !pastArguments && key !== "name";
      pastArguments ||= ARGUMENT_KEYS.has(key);
      return isSibling;
    });
    const argumentsAt = lines.findIndex(
      (line) => indentOf(line) === indentOf(lines[0] ?? "") && ARGUMENT_KEYS.has(/\w+/.exec(line)?.[0] ?? ""),
    );
    if (argumentsAt < 0 && !(reading.asked && tool)) return "none";
    reading.begin(name);
    reading.finish(name, readArguments(reading, lines, argumentsAt));
    return "read";
  },
};

/** The mapping under the line `argumentsAt`, or without one, the lines themselves. */
function readArguments(reading: Reading, block: readonly string[], argumentsAt: number): JsonObject {
  const typeOf = (key: string): TypeView => reading.typeOf(key);
  const margin = indentOf(block[argumentsAt] ?? "");
  const end = block.findIndex((line, at) => at > argumentsAt && line !== "" && indentOf(line) <= margin);
  const lines = argumentsAt < 0 ? block : block.slice(argumentsAt, end < 0 ? undefined : end);
  const source = `${lines.join("\n")}\n`;
  if (/[[{]{129}|(- ){129}/.test(source)) throw malformed("the arguments nest too deeply");
  // The failsafe schema leaves every scalar as text, so that the tool's schema types it and `NO` stays a country.
  const { errors, contents } = parseDocument(source, { schema: "failsafe", uniqueKeys: false, prettyErrors: false });
  if (errors.length > 0) {
    if (argumentsAt >= 0 && !lines[0]?.trimEnd().endsWith(":")) throw malformed("the arguments are not valid YAML");
    reading.note("key_value_lines");
    return objectFromLines(lines.slice(argumentsAt < 0 ? 0 : 1).filter(Boolean), typeOf);
  }
  const args = toValue(argumentsAt >= 0 && isMap(contents) ? contents.items[0]?.value : contents, ANY, typeOf, 0);
  if (args !== null && !isObject(args)) throw malformed("the arguments are not a mapping");
  return args ?? {};
}

function toValue(node: unknown, type: TypeView, typeOf: (key: string) => TypeView, depth: number): Json {
  if (depth > limit("nesting")) throw malformed("the arguments nest too deeply");
  const child = (value: unknown, childType: TypeView): Json =>
    toValue(value, childType, (key) => memberType(childType, key), depth + 1);
  if (isMap(node)) {
    const object: JsonObject = {};
    for (const { key, value } of node.items) {
      if (!isScalar(key)) throw malformed("a key is not text");
      addMember(object, String(key.value), child(value, typeOf(String(key.value))));
    }
    return object;
  }
  if (isSeq(node)) {
    const array = alternatives(type).find((option) => option.kind === "array");
    return node.items.map((item, index) => child(item, array ? itemType(array, index) : ANY));
  }
  if (node === null || node === undefined) return null;
  if (!isScalar(node)) throw malformed("aliases are not read");
  if (node.type !== "PLAIN") return String(node.value ?? "");
  // What YAML takes for a tag or an anchor, as in `!important`, is the start of the text.
  const text = [node.tag?.startsWith("!") && node.tag, node.anchor && `&${node.anchor}`, node.value]
    .filter(Boolean)
    .join(" ");
  // In `color: #fff` and `note: see #4`, YAML drops what the model meant as the value.
  if (node.comment && /^\S/.test(node.comment) && type.kind === "string") return `${text} #${node.comment}`.trim();
  return text === "" || (text === "~" && allowsNull(type)) ? null : valueFromText(type, text);
}

/** JSON is YAML, but for the characters that YAML takes as line breaks or refuses. */
function yamlValue(value: Json): string {
  const token = valueToToken(value);
  return token.replace(/[\u007f-\u009f\u2028\u2029\ufeff]/g, unicodeEscape);
}

export const yamlProtocol = defineProtocol({
  id: "yaml_call",
  summary: "YAML with name and arguments",
  instruction:
    "To call a tool, reply with only this YAML:\nname: TOOL_NAME\narguments:\n  ARGUMENT: VALUE\nFor several calls, write a YAML list of them.",
  syntaxes: [yamlCall],
  writeCall: (call, { name }) => {
    const lines = Object.entries(call.arguments).map(
      ([key, value]) => `\n  ${isName(key) ? key : stringifyJson(key)}: ${yamlValue(value)}`,
    );
    return `name: ${name(isName)}\narguments:${lines.join("") || " {}"}`;
  },
  join: (calls) =>
    calls.length === 1 ? calls.join("") : calls.map((call) => `- ${call.replaceAll("\n", "\n  ")}`).join("\n"),
});
