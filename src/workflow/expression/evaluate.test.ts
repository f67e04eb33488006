import { expect, test } from "vitest";
import { readCases } from "../../../test/support/files.js";
import { isHaftError } from "../../base/index.js";
import { Results } from "../results.js";
import { repr } from "../values/python-text.js";
import { evaluate } from "./evaluate.js";
import { parseExpression } from "./parse.js";

const inputs = {
  n: 7,
  f: 2.5,
  s: " Héllo wörld😀 ",
  l: [3, 1, 2],
  d: { a: 1, b: { c: null } },
  z: null,
  e: "",
  t: true,
};
const results = Results.fromText(JSON.stringify({ inputs }));

function valueOrNull(text: string): string | null {
  try {
    return repr(evaluate(parseExpression(text), results));
  } catch (error) {
    if (isHaftError(error)) return null;
    throw error;
  }
}

test("expressions have the values that tool-agents gave them, and fail where they failed", () => {
  const cases = readCases("workflow-expressions.jsonl");
  expect(cases.map(({ expression }) => ({ expression, value: valueOrNull(expression) }))).toEqual(cases);
});

test.each([
  ["t == true and z == null and not false", "True"],
  ["2*3 > 1*2", "True"],
  ["  n", "7"],
  ["'a' * 9999 * 9999 * 9999", null],
  [`${"(".repeat(900)}1${")".repeat(900)}`, null],
  ["d['constructor']", null],
  ["constructor", null],
])("%s is %s", (text, value) => {
  expect(valueOrNull(text)).toBe(value);
});

test.each([
  ["s.lower()", "lower(text)"],
  ["n = 1", "=="],
  ["t && t", "and, or and not"],
  ["lenn(s)", "Did you mean len?"],
])("%s is refused with advice", (text, advice) => {
  expect(() => parseExpression(text)).toThrow(expect.objectContaining({ hint: expect.stringContaining(advice) }));
});
