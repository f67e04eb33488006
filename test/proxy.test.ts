import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { repoPath, scratch } from "./support/files.js";
import { openaiServer } from "./support/openai-server.js";
import { twoCities, written } from "./support/proxy.js";
import { pydanticAiPython, run } from "./support/python-env.js";
import { serve } from "./support/serve.js";

test("Pydantic AI finishes its conversations through each API, streamed and not; then again from the recording", async () => {
  const upstream = await openaiServer((body) => {
    const prompt = JSON.stringify(body.messages);
    const reply = twoCities(prompt);
    return reply === "Rome is warmer." && prompt.includes("final_result")
      ? written("final_result", { warmer: "Rome" })
      : reply;
  });
  const python = await pydanticAiPython();
  const runsThrough = async (flags: string[]) => {
    const { url } = await serve(flags);
    return JSON.parse((await run(python, [repoPath("test/fixtures/pydantic_agent.py"), url], { env: {} })).stdout);
  };
  const calls = [
    ["Oslo", 2],
    ["Rome", 1],
  ];
  const expected = ["Rome is warmer.", { warmer: "Rome" }].flatMap((output) => Array(6).fill({ calls, output }));
  const folder = scratch()();
  expect(
    await runsThrough(["--endpoint", upstream.url, "--endpoint-model", upstream.model, "--record", folder]),
  ).toEqual(expected);
  expect(readdirSync(folder)).toHaveLength(12);
  await upstream.close();
  expect(await runsThrough(["--replay", folder])).toEqual(expected);
});
