import fc from "fast-check";
import { expect, test } from "vitest";
import { Prose } from "./prose.js";

test.each([
  {
    name: "adds only what is new",
    drafts: [
      ["Let me ", "look."],
      ["Let ", "me look. Done."],
    ],
    sent: "Let me look. Done.",
  },
  { name: "sends nothing for a shorter repeat", drafts: [["Let me look."], ["Let me"]], sent: "Let me look." },
  {
    name: "starts a paragraph for other words",
    drafts: [["Let me look."], ["Let ", "us go."]],
    sent: "Let me look.\n\nLet us go.",
  },
  { name: "ignores a draft of only space", drafts: [["\n "], [" Hello\n"]], sent: "Hello" },
])("a second draft $name", ({ drafts, sent }) => {
  const prose = new Prose();
  const pieces = drafts.flatMap((draft) => {
    prose.restart();
    return draft.map((text) => prose.push(text));
  });
  expect(pieces.join("")).toBe(sent);
});

test("however a text is cut, and wherever streaming stops, the client gets it once and trimmed", () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom("a", "b", " ", "\n") }));
  fc.assert(
    fc.property(pieces, pieces, (streamed, held) => {
      const prose = new Prose();
      const whole = [...streamed, ...held].join("");
      expect(streamed.map((text) => prose.push(text)).join("") + prose.finish(whole)).toBe(whole.trim());
    }),
  );
});
