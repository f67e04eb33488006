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

test("of two choices that the request names, the first is taken, and a part of a word names none", () => {
  expect(guess(new Drafts(), "My unit, for some days", "city=Oslo;")).toBe("unit=c;");
  expect(guess(new Drafts(), "In our community", "city=Oslo;")).toMatch(/^days=/);
});

test("an earlier reply's figures are replaced by the request's, each by its kind", () => {
  const grammar = followGrammar(`root ::= "invoice_id=" v ";effective_day=" v ";keep_for_days=" v ";"\nv ::= [^;]+`);
  const drafts = new Drafts();
  drafts.remember("invoice_id=IN-1187;effective_day=2030-10-17;keep_for_days=5;");
  const request = "Keep it 90 days from 2031-02-03: I mean PS-4410.";
  const { text, sure } = drafts.guess({ prompt: request, request }, "", grammar, 20);
  expect(text).toBe("invoice_id=PS-4410;effective_day=2031-02-03;keep_for_days=90;");
  expect(text.slice(0, sure)).toMatch(/=90$/);
});
