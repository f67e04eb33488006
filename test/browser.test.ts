import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "./support/browser.js";
import { repoPath } from "./support/files.js";
import { httpServer } from "./support/http-server.js";

const PROGRAM = `
  import { call, defineTool, parseReply, render } from "haft";
  import { z } from "zod";
  import { scriptedModel } from "./dist/models/index.js";

  const tools = [
    defineTool({
      name: "add",
      description: "Add two numbers.",
      input: z.object({ a: z.number(), b: z.number() }),
      execute: ({ a, b }) => a + b,
    }),
  ];
  const reply = '<tool_call>{"name": "add", "arguments": {"a": 2, "b": "3",}}</tool_call>';
  const model = scriptedModel([reply, "It is 5."]);
  const [parsed] = parseReply(reply, { tools, protocol: "tool_call_tags", lenient: true }).calls;
  const run = await call({ model, tools, request: "2 + 3?", format: "typescript", protocol: "tool_call_tags" });
  export default {
    rendered: render(tools, { format: "typescript" }).tool_block,
    parsed: [parsed.arguments, parsed.repairs],
    ran: [run.steps[0].executed[0].result, run.final_text],
  };`;

test("the root export renders, parses and calls in Chromium, where eval is forbidden", async () => {
  const { outputFiles } = await build({
    stdin: { contents: PROGRAM, resolveDir: repoPath("") },
    bundle: true,
    platform: "browser",
    format: "esm",
    write: false,
  });
  const { origin } = await httpServer(({ path }) => ({
    headers: {
      "content-type": path === "/" ? "text/html" : "text/javascript; charset=utf-8",
      "content-security-policy": "default-src 'self'",
    },
    body: path === "/" ? "<!doctype html>" : outputFiles[0]?.text,
  }));
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(origin);

  expect(await page.evaluate('import("/program.js").then((program) => program.default)')).toEqual({
    rendered: expect.stringMatching(/Add two numbers\.[\s\S]*add\([\s\S]*a: number/),
    parsed: [{ a: 2, b: 3 }, ["trailing_comma", "string_to_number:b"]],
    ran: [5, "It is 5."],
  });
});
