import { describe, expect, test } from "vitest";
import { coerceArguments, normalizeArguments } from "./index.js";

const toolWith = (value: object) => ({
  inputSchema: { type: "object", properties: { value }, required: ["value"] } as any,
});
const integers = { type: "array", items: { type: "integer" } };
const point = { type: "object", properties: { max_x: { type: "number" } } };

test.each([
  { schema: { type: "integer" }, given: " 1,200 ", value: 1200, repairs: ["string_to_number:value"] },
  {
    schema: { type: "integer" },
    given: "9007199254740993",
    value: 9007199254740993n,
    repairs: ["string_to_number:value"],
  },
  { schema: { type: "boolean" }, given: "off", value: false, repairs: ["string_to_boolean:value"] },
  { schema: { type: ["integer", "null"] }, given: "None", value: null, repairs: ["string_to_null:value"] },
  { schema: { enum: [1, 2] }, given: "2", value: 2, repairs: ["enum_spelling:value"] },
  { schema: { enum: ["R&D"] }, given: "R&amp;D", value: "R&D", repairs: ["decoded_entities:value"] },
  { schema: integers, given: 4, value: [4], repairs: ["wrapped_in_array:value"] },
  {
    schema: integers,
    given: '[1, "2"]',
    value: [1, 2],
    repairs: ["string_to_array:value", "string_to_number:value[1]"],
  },
  {
    schema: { anyOf: [integers, point] },
    given: { maxX: "1" },
    value: { max_x: 1 },
    repairs: ["respelled:value.max_x", "string_to_number:value.max_x"],
  },
  { schema: { type: ["string", "integer"] }, given: "3", value: "3", repairs: [] },
  { schema: { type: "boolean" }, given: "maybe", value: "maybe", repairs: [] },
  { schema: { type: "integer" }, given: "1,0", value: "1,0", repairs: [] },
  { schema: { enum: ["a", "A "] }, given: "A", value: "A", repairs: [] },
])("$given for $schema becomes $value", ({ schema, given, value, repairs }) => {
  expect(coerceArguments(toolWith(schema), { value: given })).toEqual({ value: { value }, repairs });
});

describe("a missing field that is required and nullable", () => {
  const unit = { anyOf: [{ type: "string" }, { type: "null" }] };
  const closed = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
  const inputSchema = closed({ city: { type: "string" }, unit, when: closed({ zone: unit }) }) as any;
  const strict = { inputSchema, extras: { openai: { strict: true } } };

  test("is null in a strict tool, at any depth, where one that cannot be null stays missing", () => {
    expect(coerceArguments(strict, { when: {} })).toEqual({
      value: { unit: null, when: { zone: null } },
      repairs: ["filled_null:when.zone", "filled_null:unit"],
    });
  });

  test.each([
    { name: "in another tool", tool: { inputSchema }, args: { city: "Oslo" }, options: {} },
    { name: "beside a stray key", tool: strict, args: { zone: "CET", when: {} }, options: {} },
    { name: "when values are not repaired", tool: strict, args: { city: "Oslo" }, options: { values: false } },
  ])("stays missing $name", ({ tool, args, options }) => {
    expect(coerceArguments(tool, args as any, options)).toEqual({ value: args, repairs: [] });
  });
});

test("the grader's form ignores case, spelling, defaults and empty options, and nothing else", () => {
  const properties = {
    city: { type: "string" },
    days: { type: "integer", default: 3 },
    count: { type: "integer" },
    tags: integers,
    note: {},
  };
  const args = { City: " Oslo ", days: "3", count: "1,0", tags: "1, 2", note: "" };
  expect(normalizeArguments({ inputSchema: { type: "object", properties } }, args)).toEqual({
    city: "oslo",
    count: "1,0",
    tags: [1, 2],
  });
});

test("a scalar for a list of itself is wrapped once", () => {
  const tool = toolWith({ type: "array", items: { $ref: "#/properties/value" } });
  expect(normalizeArguments(tool, { value: -1 })).toEqual({ value: [-1] });
});
