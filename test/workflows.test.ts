import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { pythonPeer } from "../bench/support.js";
import { Random, tryParseJson } from "../src/base/index.js";
import { repoPath, scratch } from "./support/files.js";
import {
  copyProject,
  echo,
  haftIn,
  lastRequest,
  map,
  project,
  sequential,
  sink,
  source,
  step,
} from "./support/workflows.js";

const KILLS = 24;
const RUN = ["run", "w", "--json-output", "--quiet", "--allow-writes"];

function start(cwd: string, argv: string[], killAt?: string, key = "x") {
  const hook = killAt ? ["--import", pathToFileURL(repoPath("test/fixtures/kill-in-journal.mjs")).href] : [];
  const env = { ...process.env, MOCK_KEY: key, KILL_AT: killAt };
  const child = spawn(process.execPath, [...hook, repoPath("dist/cli/bin.js"), ...argv], { cwd, env });
  const printed = [child.stdout, child.stderr].map(async (stream) => Buffer.concat(await stream.toArray()).toString());
  const ended = Promise.all([once(child, "close"), ...printed]);
  return { child, done: ended.then(([[code, signal], stdout = "", stderr]) => ({ code, signal, stdout, stderr })) };
}

const TOOL = `import { appendFileSync } from "node:fs";
import { defineTool } from "haft";
export const look = { name: "look", description: "Look.", inputSchema: { type: "object", properties: { at: { type: "string" } } },
  execute({ at }) { appendFileSync("tool.log", at + "\\n"); return "saw " + at; } };`;

const EVERYTHING = [
  source({ type: "file", path: "in.txt" }, { splitter: { type: "simple", chunk_size: 2 } }),
  map("documents", {
    concurrency: 3,
    body: [
      { type: "loop", max_iterations: 2, steps: [step("draft", "draft {item} {iteration} {draft}")] },
      {
        type: "parallel",
        branches: [sequential(step("a", "left {draft}")), sequential(step("b", "look {item}", { tools: ["look"] }))],
      },
      sink({ type: "file", path: "log.txt", mode: "append" }, "a"),
    ],
  }),
  sequential(step("end", "end {each_results}")),
  sink({ type: "file", path: "out.json" }),
];

function model(body: any) {
  const last = body.messages.at(-1);
  if (last.role === "tool") return `then ${last.content}`;
  return body.tools ? { calls: [{ name: "look", arguments: { at: lastRequest(body) } }] } : echo(body);
}

test("a run killed at any point resumes to the same result, and repeats only what was in flight", async () => {
  let victim: { child: ChildProcess; atRequest: number } | undefined;
  const script = (body: any) => {
    if (victim && server.chats.length >= victim.atRequest) victim.child.kill("SIGKILL");
    return model(body);
  };
  const files = { "in.txt": "abcdéfgh", ".haft/tools/eyes.js": TOOL };
  const { path, read, server, journals } = await project(EVERYTHING, { files, script });
  const records = () =>
    readFileSync(journals()[0] ?? "", "utf8")
      .split("\n")
      .flatMap((line): any => tryParseJson(line) ?? []);
  const count = (type: string) => records().filter((record) => record.type === type).length;
  const outcome = (stdout: string) => ({ stdout, log: read("log.txt"), out: read("out.json") });
  const undisturbed = outcome((await start(path(), RUN).done).stdout);
  const [lines, requests, toolCalls] = [records().length, count("model"), count("tool")];
  expect([requests, toolCalls, server.chats.length]).toEqual([21, 4, 21]);

  const random = new Random(10);
  for (let kill = 0; kill < KILLS; kill++) {
    for (const name of [".haft/runs", "log.txt", "out.json", "tool.log"])
      rmSync(path(name), { recursive: true, force: true });
    server.chats.length = 0;
    // In turn: halfway through a line, just before one, just after one, and while requests are in flight.
    const share = [0.5, 0, 1, undefined][kill % 4];
    const killAt = share === undefined ? undefined : `${random.integer(2, lines)},${share}`;
    const first = start(path(), RUN, killAt);
    victim = killAt ? undefined : { child: first.child, atRequest: random.integer(1, requests) };
    expect((await first.done).signal).toBe("SIGKILL");
    victim = undefined;
    const kept = { model: count("model"), tool: count("tool") };
    // At most two branches of each of three items were under way.
    expect(server.chats.length - kept.model).toBeLessThanOrEqual(6);

    // Another key tells the resumed run's requests from any of the killed one that are still arriving.
    writeFileSync(path("tool.log"), "");
    const resumed = await start(path(), [...RUN, "--resume"], undefined, `resumed-${kill}`).done;
    const asked = server.requests.filter(
      ({ body, headers }) => body && headers.authorization === `Bearer resumed-${kill}`,
    );
    expect({ killAt, code: resumed.code, ...outcome(resumed.stdout) }).toEqual({ killAt, code: 0, ...undisturbed });
    expect([asked.length, read("tool.log").split("\n").length - 1]).toEqual([
      requests - kept.model,
      toolCalls - kept.tool,
    ]);
  }
});

test("two runs at once do not mix", async () => {
  const { path, journals } = await project([
    map("[1, 2, 3] * 10", { concurrency: 4, collect: "s", steps: [step("s", "{who} {index}")] }),
  ]);
  const both = await Promise.all(["ann", "bob"].map((who) => start(path(), [...RUN, "--arg", `who=${who}`]).done));
  const wanted = (who: string) => Array.from({ length: 30 }, (_, index) => `${who} ${index}`);
  expect(both.map(({ stdout }) => JSON.parse(stdout).outputs.each_results)).toEqual([wanted("ANN"), wanted("BOB")]);
  const names = journals().map((journal) => [...new Set(readFileSync(journal, "utf8").match(/ANN|BOB/g))].join());
  expect(names.sort()).toEqual(["ANN", "BOB"]);
});

test("the tools of tool-agents' manual run with only pydantic installed", async () => {
  const math = `from pydantic import BaseModel, Field
from ToolAgents import FunctionTool

class AddNumbers(BaseModel):
    """Add two numbers."""
    a: int = Field(..., description="First.")
    b: int = Field(..., description="Second.")
    def run(self) -> int:
        return self.a + self.b

def scale(value: float, by: int = 2):
    """Scale a value.

    Args:
        value (float): What to scale.
    """
    return value * by

TOOLS = [FunctionTool(AddNumbers), FunctionTool(scale)]
`;
  const folder = scratch({ ".tool-agents/tools/math.py": math })();
  const env = { HAFT_PYTHON: pythonPeer("pydantic", ["pydantic>=2,<3"])("python") };
  const tools = async (...argv: string[]) =>
    (await haftIn(folder, ["tools", ...argv, "--plugin", "math"], { env })).stdout;
  expect(await tools("list")).toBe("AddNumbers - Add two numbers.\nscale - Scale a value.\n");
  expect(await tools("call", "AddNumbers", "--json", '{"a": 2, "b": 3}')).toBe("5\n");
  expect(await tools("call", "scale", "--json", '{"value": "3"}')).toBe("6.0\n");
  expect(JSON.parse(await tools("schema", "scale"))).toEqual({
    type: "object",
    properties: { value: { type: "number", description: "What to scale." }, by: { type: "integer", default: 2 } },
    required: ["value"],
  });
});

test("the first workflow runs on the embedded model, with no key", async () => {
  const folder = scratch()();
  await start(folder, ["init"]).done;
  expect((await start(folder, ["run", "hello", "--output", "fact"]).done).stdout).toMatch(/otter/i);
});

test("so does the last example, tool and all", async () => {
  const folder = copyProject(repoPath("examples/workflows/03-digest"), "");
  expect((await start(folder, ["run", "digest", "--arg", "animal=otter", "--allow-writes"]).done).code).toBe(0);
  expect(readFileSync(join(folder, "out/otter.md"), "utf8")).toMatch(/\b(7|seven)\b/i);
});
