import { expect, test } from "vitest";
import { ToolFile } from "./tool-file.js";

test("edits the record of a tool in JSON Lines, and not its copy in a comment", async () => {
  const tool = (name: string, description: string) => JSON.stringify({ name, description });
  const text = (words: string) =>
    `${tool("a", "A")},\r\n\uFEFF${tool("b", words)} // new\r\n/*\r\n${tool("b", "older")}\r\n*/`;
  const file = await ToolFile.parse(text("bad"), "json");
  expect(file.rewrite([{ name: "b", edits: [{ path: ["description"], value: "good" }] }])).toBe(text("good"));
});
