import { expect, test } from "vitest";
import { followGrammar } from "./forced-text.js";
import { parseGbnf } from "./gbnf.js";

const following = (gbnf: string, text: string) => followGrammar(gbnf)?.after(text);

test.each([
  ["a literal", 'root ::= "hello"', "he", "llo"],
  ["what alternatives share", 'root ::= "get_time" | "get_tide"', "", "get_ti"],
  ["text across rules", 'root ::= a "b" c\na ::= "a"\nc ::= [c] [d-d] [e-f]', "", "abcd"],
  ["text after a choice", 'root ::= ("yes" | "no") "."', "n", "o."],
  ["nothing where the reply may end", 'root ::= "a" "b"?', "", "a"],
  ["nothing in free text", 'root ::= [^"]* "\\"}"', "abc", ""],
  ["the end of free text", 'root ::= [^"]* "\\"}"', 'abc"', "}"],
  ["the end of a bounded repetition", 'root ::= [0-9]{2,3} "px"', "123", "px"],
  ["the least of a repetition", 'root ::= "ab"{2,} "c"', "", "abab"],
  ["the closers of a recursion", 'root ::= "(" root ")" | "x"', "(((x", ")))"],
  ["escapes and whole characters", 'root ::= "\\x41\\u00e9\\U0001F4CC📌\\n\\[" [\\]]', "", "Aé📌📌\n[]"],
  ["through comments and lines", '# c\r\nroot ::=\r\n  ("a" # d\n "b") "c" |\n "abcd" # e\n\nx ::= .', "", "abc"],
  ["with an empty alternative", 'root ::= x "b"\nx ::= | "a"', "a", "b"],
  ["a named token", 'root ::= <think> !</think>* </think> "x"', "", "<think>"],
  ["nothing that a numbered token may hide", 'root ::= <[12]> "ab"', "a", ""],
  ["nothing after the reply left the grammar", 'root ::= "abc"', "x", undefined],
  ["nothing under left recursion", 'root ::= root "a" | "b"', "", undefined],
  ["past a repetition that may be empty", 'root ::= ("a"?)* "bc"', "aab", "c"],
])("forces %s", (_name, gbnf, text, forced) => {
  expect(following(gbnf, text)?.forced()).toBe(forced);
});

test("looking ahead leaves a follower where it is", () => {
  const start = followGrammar('root ::= "abc"');
  expect([start?.after("a")?.forced(), start?.after("x"), start?.forced()]).toEqual(["bc", undefined, "abc"]);
});

test("tells when the reply may end, and when it must", () => {
  const places = ["", "a", "ab"].map((text) => following('root ::= "a" "b"?', text));
  expect(places.map((place) => place?.mayEnd())).toEqual([false, true, true]);
  expect(places.map((place) => place?.isFinished())).toEqual([false, false, true]);
});

test("lists what literals offer next, in the grammar's order", () => {
  expect(followGrammar('root ::= ("b" | ("c" | [d-f]))? "a" | "bx"')?.literals()).toEqual(["b", "c", "a"]);
});

test("a grammar that forces text for ever gives a piece at a time", () => {
  expect(following('root ::= "la " root', "la ".repeat(50_000))?.forced()).toMatch(/^(la ){1000,2000}l?a?$/);
});

test.each([
  ['start ::= "a"', "it has no rule root"],
  ["root ::= other", "it has no rule other"],
  ['root ::= "a"\nb ::= ("b"', 'expected ")" on line 2'],
  ['root ::= "a', "expected a character on line 1"],
])("refuses %j", (gbnf, problem) => {
  expect(() => parseGbnf(gbnf)).toThrow(problem);
  expect(followGrammar(gbnf)).toBeUndefined();
});
