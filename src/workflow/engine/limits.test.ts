import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openaiError } from "../../../test/support/openai-server.js";
import { echo, lastRequest, map, project, sequential, sink, step } from "../../../test/support/workflows.js";

const letters = [..."abcdef"];
const each = (more: object = {}) =>
  map(JSON.stringify(letters), { collect: "s", steps: [step("s", "{item}")], ...more });
const never = () => new Promise<never>(() => {});
const RESULTS = { each_results: [..."ABCDEF"] };

/** A model that answers only once `count` requests wait, and then the last first. */
function inBatches(count: number) {
  const seen = { most: 0 };
  const waiting: (() => void)[] = [];
  const script = async (body: any) => {
    await new Promise<void>((resolve) => {
      seen.most = Math.max(seen.most, waiting.push(resolve));
      if (waiting.length === count) for (const go of waiting.splice(0).reverse()) go();
    });
    return echo(body);
  };
  return { script, seen };
}

test.each([
  { more: { concurrency: 3 }, flags: [] },
  { more: { concurrency: 6 }, flags: ["--concurrency", "3"] },
])("items run side by side, and their results and added lines stay in order: $flags", async ({ more, flags }) => {
  const { script, seen } = inBatches(3);
  const body = [sequential(step("s", "{item}")), sink({ type: "file", path: "log", mode: "append" }, "s")];
  const { run, read } = await project([each({ ...more, steps: [], body })], { script });
  expect([(await run("--allow-writes", ...flags)).outputs, read("log"), seen.most]).toEqual([RESULTS, "ABCDEF", 3]);
});

test.each([
  { flags: ["--max-tokens", "12"], cap: "token" },
  { flags: ["--max-cost", "12", "--price-in", "1e6", "--price-out", "1e6"], cap: "cost" },
])("the $cap cap stops the run, even past on_error continue, so that it can be resumed", async ({ flags, cap }) => {
  const script = (body: any) => ({
    ...echo(body),
    usage: { prompt_tokens: 3, completion_tokens: 1, cached_tokens: 0 },
  });
  const { run, cli, asked } = await project([each({ concurrency: 6, on_error: "continue" })], { script });
  expect(await run(...flags)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"cap_reached"'),
    stderr: expect.stringContaining(`the ${cap} cap of 12`),
  });
  expect([asked().length, (await cli(["runs", "list", "--json"])).json()[0].status]).toEqual([3, "stopped"]);
  const again = await run("--resume", ...flags);
  expect([again.code, asked().length]).toEqual([1, 3]);
  const offered = again.stderr.split("Resume it with: haft ")[1]?.trim() ?? "";
  expect(offered).toContain(`${flags[0]} 24`);
  expect([(await cli(offered.split(" "))).json().outputs, asked().sort()]).toEqual([RESULTS, letters]);
});

test("a cap counts what a killed run spent, and the summary only what is new", async () => {
  const script = (body: any, at: number) => (at === 4 ? openaiError(400, "no") : echo(body));
  const { run, cli, asked, journals } = await project([each()], { script });
  await run();
  const [journal = ""] = journals();
  writeFileSync(journal, readFileSync(journal, "utf8").replace(/.*\n$/, ""));
  expect((await run("--resume", "--max-tokens", "9")).stderr).toContain("8 spent");
  expect(asked().join("")).toBe("abcde");
  expect((await cli(["run", "w", "--resume"])).stderr).toContain("2 requests, 4 tokens");
});

test("a cost cap needs prices", async () => {
  const { run, asked } = await project([each()]);
  expect([(await run("--max-cost", "1")).stderr, asked()]).toEqual([
    expect.stringContaining('"mock" has no prices'),
    [],
  ]);
});

test("a 429 slows the run and is tried again", async () => {
  const script = (body: any, at: number) =>
    at === 1 ? openaiError(429, "slow down", { headers: { "retry-after-ms": "20" } }) : echo(body);
  const { run } = await project([each()], { script, provider: { max_retries: 1 } });
  expect(await run()).toMatchObject({ outputs: RESULTS, stderr: expect.stringContaining("the run slows down") });
});

test("--rpm holds requests back", async () => {
  const { run, asked } = await project([each({ concurrency: 6 })]);
  expect((await run("--rpm", "1", "--timeout", "1")).stderr).toContain("the run did not end within 1 s");
  expect(asked().length).toBeLessThanOrEqual(1);
});

test("a step's deadline fails its item alone", async () => {
  const steps = [step("s", "{item}", { timeout: 0.05 })];
  const { run } = await project([each({ on_error: "continue", steps })], { script: never });
  expect((await run()).json().failures).toMatchObject(
    letters.map((_, index) => ({ index, code: "deadline_exceeded" })),
  );
});

test("a provider's timeout is not multiplied by its retries", async () => {
  const { run, asked } = await project([sequential(step("s", "a"))], {
    script: never,
    provider: { timeout: 0.3, max_retries: 2 },
  });
  expect((await run()).stderr).toMatch(/^error: ask \/ s: .* within 0.3 s/);
  expect(asked().length).toBeLessThanOrEqual(1);
});

test("Ctrl-C keeps what was finished", async () => {
  const controller = new AbortController();
  const script = (body: any) => {
    if (lastRequest(body) !== "c" || controller.signal.aborted) return echo(body);
    controller.abort();
    return never();
  };
  const { run, cli, asked } = await project([each()], { script });
  const stopped = await cli(["run", "w", "--quiet"], { signal: controller.signal });
  expect(stopped).toMatchObject({
    code: 130,
    stderr: expect.stringMatching(/^interrupted\nResume it with: haft run w --resume w-/),
  });
  expect([(await run("--resume")).outputs, asked().join("")]).toEqual([RESULTS, "abccdef"]);
});
