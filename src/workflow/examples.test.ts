import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repoPath, scratch } from "../../test/support/files.js";
import { copyProject, filesIn, haftIn } from "../../test/support/workflows.js";
import { scriptedModel, textOf } from "../models/index.js";
import { validateValue } from "../tools/index.js";
import { type RunEvent, Workspace } from "./node.js";
// A tool file imports the whole package, and compiling that must not count against one test.
import "../index.js";

const open = (name: string) =>
  Workspace.discover({ cwd: copyProject(repoPath(`examples/workflows/${name}`), ""), env: {} });

test("01-hello asks once", async () => {
  const writer = scriptedModel(["Otters hold hands."]);
  const result = await (await open("01-hello")).run("hello", { topic: "otters" }, { models: { writer } });
  expect(result).toMatchObject({ status: "finished", outputs: { fact: "Otters hold hands." }, spent: { requests: 1 } });
});

test("02-review redrafts until the editor approves", async () => {
  const writer = scriptedModel(["First.", "Second."]);
  const editor = scriptedModel(['{"approved": false, "problem": "Too short."}', '{"approved": true, "problem": ""}']);
  const events: RunEvent[] = [];
  const options = { models: { writer, editor }, onEvent: (event: RunEvent) => events.push(event) };
  const { outputs } = await (await open("02-review")).run("review", { topic: "otters" }, options);
  expect(outputs).toMatchObject({ result: "Second.", refine_iterations: 2 });
  expect(writer.requests.map(({ messages }) => textOf(messages[1]?.content ?? []))).toEqual([
    "Write about otters.",
    "Write about otters.\nYour last draft was: First.\nMend this problem: Too short.",
  ]);
  expect(events.filter(({ type }) => type === "warning")).toEqual([]);
});

test("03-digest reads notes, calls a tool and writes two files", async () => {
  const writer = scriptedModel(
    ({ messages }) => {
      const last = messages.at(-1);
      const text = textOf(last?.content ?? []);
      if (last?.role === "tool") return `Seen: ${JSON.stringify(last.content).includes('sightings\\":7') ? 7 : 0}.`;
      if (text.startsWith("How many")) return { calls: [{ name: "count_sightings", arguments: { animal: "otter" } }] };
      return text.startsWith("Give these") ? "River notes" : text.slice(0, 10);
    },
    { capabilities: ["native_tools"] },
  );
  const workspace = await open("03-digest");
  const printed: string[] = [];
  const onEvent = (event: RunEvent) => event.type === "print" && printed.push(event.text);
  await workspace.run("digest", { animal: "otter" }, { models: { writer }, allowWrites: true, onEvent });
  expect(filesIn(join(workspace.folder, "../out"))).toEqual({
    "otter.md": "# River notes\n\nSeen: 7.\n",
    "summaries.jsonl": '"Two herons"\n"An otter s"\n"Fresh trac"\n',
  });
  expect(printed).toEqual(["Wrote out/otter.md\n"]);
});

test("the examples fit the JSON Schema", () => {
  const schema = JSON.parse(readFileSync(repoPath("assets/workflow.schema.json"), "utf8"));
  const texts = Object.entries(filesIn(repoPath("examples/workflows"))).filter(([path]) =>
    path.includes("/workflows/"),
  );
  const verdicts = texts.map(([, text]) => validateValue(schema, JSON.parse(text), { undeclared: "allow" }).ok);
  expect(verdicts).toEqual([true, true, true]);
});

test("init makes a workspace whose first workflow needs no key, and keeps what exists", async () => {
  const path = scratch({ ".haft/.gitignore": "mine" });
  expect((await haftIn(path(), ["init"])).stdout).toContain("haft run hello");
  expect(await haftIn(path(), ["run", "hello", "--dry-run"])).toMatchObject({ code: 0, stderr: "" });
  const before = filesIn(path());
  expect(before[".haft/.gitignore"]).toBe("mine\n.env\nruns/\n");
  await haftIn(path(), ["init"]);
  expect(filesIn(path())).toEqual(before);
  const embedded = scriptedModel(({ messages }) => textOf(messages[1]?.content ?? []));
  const { outputs } = await (await Workspace.init(path())).run("hello", {}, { models: { embedded } });
  expect(outputs).toEqual({ fact: "Tell me one fact about otters." });
});
