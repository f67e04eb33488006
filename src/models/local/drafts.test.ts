import { expect, test } from "vitest";
import { Drafts } from "./drafts.js";
import { followGrammar } from "./forced-text.js";

const GRAMMAR = `root ::= "city=" [A-Za-z ]+ ";" ("days=" [0-9]+ ";" | "unit=c;")`;

function guess(drafts, prompt, written) {
  return drafts.guess(prompt, written, followGrammar(GRAMMAR).after(written), 20);
}

test("a value is copied from the prompt, as far as the grammar allows", () => {
  expect(guess(new Drafts(), "Weather in San Francisco?", "city=San")).toMatch(/^ Francisco/);
});

test("a choice follows an earlier reply, or else the grammar's order", () => {
  const drafts = new Drafts();
  expect(guess(drafts, "", "city=Oslo;")).toMatch(/^days=/);
  drafts.remember("city=Oslo;unit=c;");
  expect(guess(drafts, "", "city=Oslo;")).toBe("unit=c;");
});

test("a guess never leaves the grammar", () => {
  const draft = guess(new Drafts(), "city=Rome!!! days=x", "city=Ro");
  expect(draft).toMatch(/^me/);
  expect(followGrammar(GRAMMAR).after(`city=Ro${draft}`)).toBeDefined();
});
