import { expect, test } from "vitest";
import { Drafts } from "./drafts.js";
import { followGrammar } from "./forced-text.js";

const GRAMMAR = `root ::= "city=" [A-Za-z ]+ ";" ("days=" [0-9]+ ";" | "unit=c;")`;

function guess(drafts, prompt, written) {
  return draftOf(drafts, prompt, written).text;
}

function draftOf(drafts, request, written) {
  return drafts.guess({ prompt: request, request }, written, followGrammar(GRAMMAR).after(written), 20);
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

test("the request's word is finished, not an earlier reply's, and only that word is sure", () => {
  const drafts = new Drafts();
  drafts.remember("city=Santiago;unit=c;");
  const { text, sure } = draftOf(drafts, "Is Santander warm today?", "city=Sant");
  expect(text.slice(0, sure)).toBe("ander");
});

test("a word that the request finishes in two ways is not sure", () => {
  expect(draftOf(new Drafts(), "Santiago or Santander?", "city=Sant")).toMatchObject({ sure: 0 });
});

test("a choice that the request names comes before the grammar's order", () => {
  expect(guess(new Drafts(), "Oslo, in my usual unit", "city=Oslo;")).toBe("unit=c;");
});
