import { describe, expect, test } from "vitest";
import {
  BoundedCache,
  canonicalJson,
  checkFormatVersion,
  decodeText,
  describeError,
  estimateTokens,
  HaftError,
  html,
  nearest,
  parseJson,
  parseJsonRecords,
  printable,
  Random,
  retry,
  stringifyJson,
  tryParseJson,
  wilsonInterval,
} from "./index.js";

describe("JSON", () => {
  test("keeps every digit both ways", () => {
    const text = '{"id":1287654321098765433,"text":"1287654321098765433","small":1.5}';
    expect(parseJson(text)).toEqual({ id: 1287654321098765433n, text: "1287654321098765433", small: 1.5 });
    expect(stringifyJson(parseJson(text))).toBe(text);
  });

  test.each([
    { name: "comments and a trailing comma", text: '// a\n{"a": [1,], /* b */}', lines: [1] },
    { name: "an array with an item a line", text: '[\n{"a": 1},\n{"a": 2}\n]', lines: [1] },
    { name: "JSON Lines with gaps", text: '{"a": 1}\r\n\r\n# note\r\n{"a": 2},\r\n', lines: [1, 4] },
  ])("reads $name", ({ text, lines }) => {
    expect(parseJsonRecords(text).map((record) => record.line)).toEqual(lines);
  });

  test.each([
    { text: '{\n  "a": 1\n  "b": 2\n}', message: "f.json is not valid JSON at line 3, column 3: comma expected" },
    { text: '{"a": 1}\n{"a": ', message: "line 2, column 7: the text ends too early" },
    { text: "[".repeat(100_000), message: "f.json is over the limit of 128 levels of nesting" },
  ])("says: $message", ({ text, message }) => {
    expect(() => parseJsonRecords(text, "f.json")).toThrow(message);
  });

  test("counts nesting up to the limit exactly, and not in strings", () => {
    const nested = (levels: number) => `${"[".repeat(levels - 1)}{"a\\\\":"\\"[[{"}${"]".repeat(levels - 1)}`;
    expect(stringifyJson(tryParseJson(nested(128)))).toBe(nested(128));
    expect(tryParseJson(nested(129))).toBeUndefined();
  });

  test("has one canonical text whatever the order of keys", () => {
    expect(canonicalJson({ b: [2n], a: { d: 1, c: null } })).toBe('{"a":{"c":null,"d":1},"b":[2]}');
  });
});

test.each([
  { name: "UTF-8 with a mark", bytes: Buffer.from("\uFEFF[é€]") },
  { name: "UTF-16 with a mark", bytes: Buffer.from("\uFEFF[é€]", "utf16le") },
  { name: "big-endian UTF-16 without one", bytes: Buffer.from("[é€]", "utf16le").swap16() },
  { name: "Windows-1252", bytes: Buffer.from([0x5b, 0xe9, 0x80, 0x5d]) },
])("decodes $name", ({ bytes }) => {
  expect(decodeText(bytes, "f")).toBe("[é€]");
});

test.each([
  ["xml_shema", "xml_schema"],
  ["python", "python_stub"],
  ["banana", undefined],
])("the nearest to %s is %s", (typed, meant) => {
  expect(nearest(typed, ["xml_schema", "yaml_schema", "python_stub"])).toBe(meant);
});

test("an error is one line with its next step", () => {
  expect(describeError(new HaftError("usage", "it\n  broke.", { hint: "Mend it." }))).toBe("it broke. Mend it.");
  expect(() => checkFormatVersion(2, 1, "a.lock")).toThrow("a.lock has format version 2");
});

test("outside text stays text in a terminal and in a page", () => {
  expect(printable("a\x1b[2J\u202eb\n\tc\r")).toBe("a\\u001b[2J\\u202eb\n\tc\\u000d");
  expect(html`<b>${["<i>", html`<u>`]}</b>`.markup).toBe("<b>&#60;i&#62;<u></b>");
});

test("retry stops at its count, or at once when another try cannot help", async () => {
  const tries = async (shouldRetry: () => boolean | number) => {
    let count = 0;
    await expect(retry(() => Promise.reject(new Error(`try ${++count}`)), { retries: 2, shouldRetry })).rejects.toThrow(
      "try",
    );
    return count;
  };
  expect([await tries(() => 0), await tries(() => false)]).toEqual([3, 1]);
});

test("numbers follow the study", () => {
  expect(wilsonInterval(35, 50).map((end) => (end * 100).toFixed(2))).toEqual(["56.25", "80.90"]);
  expect([0, 10, 14, 15].map(estimateTokens)).toEqual([1, 2, 4, 4]);
});

test("a seed fixes the sequence", () => {
  const shuffled = (seed: number) => new Random("test", seed).shuffle([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(shuffled(1)).toEqual(shuffled(1));
  expect(shuffled(1)).not.toEqual(shuffled(2));
  expect(shuffled(1).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

test("a bounded cache remembers even that there is no value, and forgets what goes unused", () => {
  const cache = new BoundedCache<undefined>(2);
  const made: string[] = [];
  for (const key of "abacab") cache.remember(key, () => void made.push(key));
  expect(made.join("")).toBe("abcb");
});
