import fc from "fast-check";
import { expect, test } from "vitest";
import { writeBody } from "./write-body.js";

test("a body reads back as it was, also the second time", () => {
  const long = fc.string({ unit: "binary", minLength: 1 }).map((text) => `${text}"\n`.repeat(200));
  const message = fc.record({ role: fc.string(), content: fc.oneof(long, fc.jsonValue()) }, { requiredKeys: [] });
  const messages = fc.array(fc.oneof(message, fc.jsonValue()), { maxLength: 4 });
  fc.assert(
    fc.property(fc.record({ model: fc.string(), messages }, { requiredKeys: [] }), (body) => {
      const expected = JSON.parse(JSON.stringify(body));
      expect([JSON.parse(writeBody(body)), JSON.parse(writeBody(body))]).toEqual([expected, expected]);
    }),
  );
});
