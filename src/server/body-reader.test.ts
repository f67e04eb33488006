import { expect, test } from "vitest";
import { BodyReader } from "./body-reader.js";
import { readLimits } from "./limits.js";
import { parseRoute } from "./routes/parse.js";

const toolWith = (count: number, item: object) => {
  const properties = Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, { $ref: "#/$defs/item" }]));
  return [{ name: "f", parameters: { type: "object", properties, $defs: { item } } }];
};
const word = { type: "string" };
const tree = { anyOf: [word, { type: "array", items: { $ref: "#/$defs/item" } }] };

test.each([
  { name: "a few references", tools: toolWith(3, word), isQuick: true },
  { name: "many references", tools: toolWith(20, word), isQuick: false },
  { name: "many references, sent as text", tools: { payload: JSON.stringify(toolWith(20, word)) }, isQuick: false },
  { name: "a recursive schema", tools: toolWith(1, tree), isQuick: false },
  { name: "a long reply", tools: toolWith(1, word), text: "Well, ".repeat(2000), isQuick: false },
])("a body with $name stays on the main thread: $isQuick", async ({ tools, text = "", isQuick }) => {
  const reader = new BodyReader(readLimits({}));
  const body = Buffer.from(JSON.stringify({ tools, text, protocol: "json_object" }));
  // By the third time, tools that may be cached are.
  for (const _ of [1, 2, 3]) expect((await reader.read(parseRoute, body, true)) !== undefined).toBe(isQuick);
  expect((await reader.read(parseRoute, body, false))?.tools?.list).toHaveLength(1);
});
