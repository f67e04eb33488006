import fc from "fast-check";
import { expect, test } from "vitest";
import { accepts, sampler } from "../../../test/support/grammar.js";
import { schemaArbitrary } from "../../../test/support/schema-arbitraries.js";
import { type Json, type JsonObject, Random } from "../../base/index.js";
import { schemaView, validateValue } from "../../tools/index.js";
import { spacedJson } from "../notations/spaced-json.js";
import { NOTHING } from "./expression.js";
import type { FieldOrder } from "./members.js";
import { Rules } from "./rules.js";
import { compileValueGrammar } from "./value-grammar.js";
import { Values } from "./values.js";
import { writeGbnf } from "./write-gbnf.js";

const valueRule = (schema: JsonObject, order: FieldOrder = "flexible") =>
  new Values(new Rules(), spacedJson, order).of(schemaView(schema), "value");
const grammarOf = (schema: JsonObject, order?: FieldOrder) => writeGbnf(valueRule(schema, order));

const integer = { type: "integer" };
const text = (limits: JsonObject) => ({ type: "string", ...limits });
const tree = { type: "object", properties: { kids: { type: "array", items: { $ref: "#" } } }, required: ["kids"] };
const tagged = (kind: string, type: string) => ({
  properties: { kind: { const: kind }, v: { type } },
  required: ["kind"],
});

test.each<[name: string, schema: JsonObject, good: Json[], bad: Json[]]>([
  ["an enum", { enum: ["a", "ab", 'q"\n', 1, [2], null] }, ["a", "ab", 'q"\n', 1, [2], null], ["", "b", 2]],
  ["an enum with a limit", text({ enum: ["a", "abc"], maxLength: 2 }), ["a"], ["abc"]],
  ["a nullable type", { type: ["integer", "null"] }, [0, -12, null, 2n ** 64n], [1.5, "1"]],
  [
    "a union",
    { anyOf: [tagged("n", "number"), tagged("s", "string")] },
    [{ kind: "n", v: 1e-7 }],
    [{ kind: "s", v: 1 }],
  ],
  [
    "a bounded list",
    { items: integer, minItems: 2, maxItems: 3 },
    [
      [1, 2],
      [1, 2, 3],
    ],
    [[], [1], [1, 2, 3, 4]],
  ],
  ["an empty list", { items: integer, maxItems: 0 }, [[]], [[1]]],
  [
    "a tuple",
    { prefixItems: [integer, text({})], items: false, minItems: 1 },
    [[1], [1, "a"]],
    [[], ["a"], [1, "a", 1]],
  ],
  ["a map", { additionalProperties: integer }, [{}, { a: 1, b: 2 }], [{ a: "1" }]],
  ["fields and a map", { properties: { a: text({}) }, additionalProperties: integer }, [{ a: "", ab: 1 }], [{ a: 1 }]],
  [
    "no other spelling of a field",
    { properties: { ab: text({}) }, additionalProperties: true },
    [{ b: 1 }],
    [{ A_b: 1 }, { "ab📌": 1 }],
  ],
  [
    "named keys",
    { type: "object", propertyNames: { pattern: "^x-" }, minProperties: 1 },
    [{ "x-a": 1 }],
    [{}, { a: 1 }],
  ],
  ["patterned keys", { patternProperties: { "^\\d$": integer }, additionalProperties: false }, [{ 1: 1 }], [{ a: 1 }]],
  ["no undeclared field", { properties: { a: integer } }, [{}, { a: 1 }], [{ b: 1 }]],
  ["anything", {}, [null, "a", { a: [true, {}] }], []],
  ["recursion", tree, [{ kids: [{ kids: [{ kids: [] }] }] }], [{ kids: [{ kids: [{}] }] }]],
  ["a type that is its own option", { anyOf: [{ $ref: "#" }, integer] }, [1], ["a"]],
  ["lengths in characters", text({ minLength: 2, maxLength: 3 }), ["📌📌", 'a"\n'], ["📌", "abcd"]],
  ["a long length", text({ maxLength: 2500 }), ["", "a".repeat(500), "a".repeat(2500)], ["a".repeat(2501)]],
  ["a long least length", text({ minLength: 1200 }), ["a".repeat(1200), "a".repeat(3000)], ["a".repeat(1199)]],
  ["a pattern and a length", text({ pattern: "^a+b$", maxLength: 3 }), ["ab", "aab"], ["aaab", "a"]],
  ["a pattern with no grammar", text({ pattern: "(a)\\1", maxLength: 2 }), ["aa", "xy"], ["aaa"]],
  ["a pattern with too many states", text({ pattern: "a.{20}$" }), ["x"], [1]],
])("%s", (_name, schema, good, bad) => {
  const gbnf = grammarOf(schema);
  expect([...good, ...bad].filter((value) => accepts(gbnf, spacedJson(value)))).toEqual(good);
});

test("a schema has a grammar of its own, unless no value fits it", () => {
  expect(compileValueGrammar({ enum: ["yes", "no"] })).toBe('root ::= "\\"" ("yes\\"" | "no\\"")\n');
  expect(compileValueGrammar({ type: "integer", minimum: 2, maximum: 1 })).toBeUndefined();
});

test("bounds hold exactly, for integers and decimals", () => {
  const near = fc.oneof(
    fc.integer({ min: -120, max: 120 }),
    fc.integer({ min: -1200, max: 1200 }).map((n) => n / 100),
  );
  const limits = fc.record(
    { minimum: near, maximum: near, exclusiveMinimum: near, exclusiveMaximum: near },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.constantFrom("integer", "number"), limits, fc.array(near), (type, bounds, others) => {
      const schema = { type, ...bounds };
      const gbnf = grammarOf(schema);
      const edges = Object.values(bounds).flatMap((bound) =>
        [-1, -0.001, 0, 0.001, 1].map((step) => +(bound + step).toFixed(3)),
      );
      for (const value of [0, ...edges, ...others])
        expect(accepts(gbnf, String(value)), String(value)).toBe(validateValue(schema, value).ok);
    }),
    { numRuns: 150, seed: 1 },
  );
});

test.each([
  "^[a-c]{2}-\\d+$",
  "b|^a",
  "a$|^$",
  "^(a|ab)*c?$",
  "(a*)*b",
  "^[^a\\-]\\w?\\.$",
  '^["\\\\\\n]+$',
  "^(?!ab)(?=.*1)\\S{2,3}$",
  "^(?:\\x61|\\u00e9){1,2}?$",
  "(^a|b$)",
  "\\A[\\d-]*\\Z",
])("the pattern %s takes just what validation takes", (pattern) => {
  const schema = text({ pattern });
  const gbnf = grammarOf(schema);
  const random = new Random(pattern);
  const written = Array.from({ length: 50 }, sampler(gbnf, random)).map((json) => JSON.parse(json) as string);
  const any = () => Array.from({ length: random.integer(0, 4) }, () => random.pick([...'aabc1-.é"\\\n '])).join("");
  for (const value of [...written, ...Array.from({ length: 300 }, any)])
    expect(accepts(gbnf, JSON.stringify(value)), value).toBe(validateValue(schema, value).ok);
});

function orders(fields: string, required: string, order?: FieldOrder): (written: string) => boolean {
  const properties = Object.fromEntries([...fields].map((key) => [key, integer]));
  const gbnf = grammarOf({ properties, required: [...required] }, order);
  return (written) => accepts(gbnf, `{${[...written].map((key) => `"${key}": 1`).join(", ")}}`);
}

test("an optional field may come at its place or later, once, and required ones keep their order", () => {
  const written = ["AB", "xAyBz", "ABzyx", "AyxB", "BA", "yAB", "Ax", "ABxx", "xAxB", ""];
  expect(written.filter(orders("xAyBz", "AB"))).toEqual(["AB", "xAyBz", "ABzyx", "AyxB"]);
  expect(written.filter(orders("xAyBz", "AB", "schema"))).toEqual(["AB", "xAyBz"]);
});

test("a large object takes the schema's order, and going back for its first optional fields", () => {
  const written = ["abcdefghijklmnopR", "R", "dpRba", "Rp", "ed", "aRa"];
  expect(written.filter(orders("abcdefghijklmnopR", "R"))).toEqual(["abcdefghijklmnopR", "R", "dpRba"]);
});

test("the grammar grows in step with the number of fields", () => {
  const properties = Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`f${at}`, integer]));
  expect(grammarOf({ properties }).length).toBeLessThan(3000 * 120);
});

test("for any schema, random values of the grammar are valid", () => {
  // Where one branch closes an object or must exclude another, the view is wider than the schema.
  const plain = schemaArbitrary.filter((schema) => !/oneOf|allOf/.test(JSON.stringify(schema)));
  fc.assert(
    fc.property(plain, (given) => {
      const schema = { ...given, $defs: { shared: { type: "array", items: { $ref: "#" } } } };
      const rule = valueRule(schema);
      fc.pre(rule !== NOTHING);
      for (const json of Array.from({ length: 5 }, sampler(writeGbnf(rule), new Random(1))))
        expect(validateValue(schema, JSON.parse(json)), json).toMatchObject({ ok: true });
    }),
    { numRuns: 200, seed: 1 },
  );
});
