import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { repoPath } from "../../test/support/files.js";
import { openaiServer } from "../../test/support/openai-server.js";
import { copyProject, echo, filesIn, haftIn } from "../../test/support/workflows.js";
import { validateValue } from "../tools/index.js";

const names = readdirSync(repoPath("test/cases/workflows")).filter((name) => name !== "README.md");
const readJson = (path: string) => JSON.parse(readFileSync(repoPath(path), "utf8"));
const schema = readJson("assets/workflow.schema.json");
const isValid = (document: unknown) => validateValue(schema, document, { undeclared: "allow" }).ok;

test.each(names)("%s gives what tool-agents gave", async (name) => {
  const { args, expect: wanted, files } = readJson(`test/cases/workflows/${name}/case.json`);
  const folder = copyProject(repoPath(`test/cases/workflows/${name}`), (await openaiServer(echo)).url);
  const before = filesIn(folder);
  const { code, stdout, json } = await haftIn(folder, args);
  expect({ exit: code, outputs: stdout ? json().outputs : undefined }).toEqual(wanted);
  expect(filesIn(folder)).toEqual({ ...before, ...files });
});

test("the JSON Schema takes every recorded workflow", () => {
  const documents = Object.entries(filesIn(repoPath("test/cases/workflows"))).filter(([path]) =>
    /\/workflows\//.test(path),
  );
  expect(documents.filter(([, text]) => !isValid(JSON.parse(text)))).toEqual([]);
  expect(documents).toHaveLength(names.length);
});

test.each([
  { processes: [{ process_type: "lop" }] },
  { processes: [{ process_type: "map" }] },
  { processes: [{ type: "loop", body: { type: "template" } }] },
  { processes: [{ type: "sink", sink: { type: "file", path: "a", mode: "add" } }] },
  { agents: [{ name: "a", provider: { type: "openai", model: "m", api_key: "k" } }] },
  { agents: [{ name: "a", provider: { type: "openai" } }] },
])("the JSON Schema refuses %j", (document) => {
  expect(isValid(document)).toBe(false);
});
