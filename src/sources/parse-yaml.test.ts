import { expect, test } from "vitest";
import { parseYamlDocuments } from "./parse-yaml.js";

test.each([129, 20_000])("%i levels are over the limit of nesting", (levels) => {
  const text = "[".repeat(levels) + "]".repeat(levels);
  expect(() => parseYamlDocuments(text, "f.yaml")).toThrow("f.yaml is over the limit of 128 levels");
});
