import fc from "fast-check";
import { expect, test } from "vitest";
import { splitBody } from "./split-body.js";

test("a split body is the whole body, wherever `tools` stands", () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", "]", "}", "[", '"tools":[', "a") });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.array(tie("value")),
      fc.dictionary(fc.oneof(text, fc.constant("tools")), tie("value")),
    ),
  }));
  let splits = 0;
  fc.assert(
    fc.property(value, fc.array(value), value, fc.nat(2), (before, tools, after, indent) => {
      const body = JSON.stringify({ before, tools, after }, null, indent);
      const split = splitBody(body);
      if (!split) return;
      splits++;
      expect({ ...split.fields, tools: JSON.parse(split.toolsText) }).toEqual(JSON.parse(body));
    }),
  );
  expect(splits).toBeGreaterThan(20);
});

test.each(['{"tools": [1], "tools": [2]}', '{"actual": {"tools": []}}', '{"tools": [', '{"tools": []'])(
  "%s is not split",
  (body) => expect(splitBody(body)).toBeUndefined(),
);
