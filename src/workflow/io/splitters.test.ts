import fc from "fast-check";
import { expect, test } from "vitest";
import { type Splitter, split } from "./splitters.js";

const recursive = (
  size: number,
  overlap: number,
  keepsSeparator = false,
  separators = ["\n\n", "\n", ". ", " ", ""],
): Splitter => ({
  ...{ type: "recursive_character", size, overlap, keepsSeparator, separators },
});

test.each([
  {
    name: "words stay apart",
    text: "one two three four\n\nfive",
    splitter: recursive(12, 0),
    chunks: ["one two", "three four", "five"],
  },
  {
    name: "no overlap repeats nothing",
    text: "abc\n\nde\n\nf",
    splitter: recursive(5, 0, true),
    chunks: ["abc\n\n", "de\n\nf"],
  },
  {
    name: "a full chunk lends its end",
    text: "abc\n\nde",
    splitter: recursive(5, 3, true),
    chunks: ["abc\n\n", "c\n\nde"],
  },
  {
    name: "windows when no separator is left",
    text: "abcdefg",
    splitter: recursive(4, 2, false, ["|"]),
    chunks: ["abcd", "cdef", "efg"],
  },
  { name: "empty text is one chunk", text: "", splitter: recursive(4, 0), chunks: [""] },
  {
    name: "sizes count code points",
    text: "😀😀😀",
    splitter: { type: "simple", size: 2, overlap: 0 } as const,
    chunks: ["😀😀", "😀"],
  },
])("$name", ({ text, splitter, chunks }) => {
  expect(split(text, splitter)).toEqual(chunks);
});

test("a long paragraph becomes a few full chunks", () => {
  expect(split("word ".repeat(400), recursive(1000, 100)).map((chunk) => chunk.length)).toEqual([999, 999]);
});

test("with no overlap, chunks fit and no word is lost, glued or repeated", () => {
  const parts = fc.array(fc.tuple(fc.stringMatching(/^[a-z]{1,8}$/), fc.constantFrom(" ", "\n", "\n\n", "  ")), {
    minLength: 1,
  });
  fc.assert(
    fc.property(parts, fc.integer({ min: 10, max: 40 }), fc.boolean(), (pairs, size, keeps) => {
      const text = pairs.flat().join("");
      const chunks = split(text, recursive(size, 0, keeps));
      expect(chunks.flatMap((chunk) => chunk.match(/\w+/g) ?? [])).toEqual(text.match(/\w+/g));
      expect(Math.max(...chunks.map((chunk) => chunk.length))).toBeLessThanOrEqual(size);
      if (keeps) expect(chunks.join("")).toBe(text);
    }),
  );
});
