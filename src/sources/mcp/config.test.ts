// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the configuration's own variables
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/files.js";
import { loadMcpConfig } from "../node.js";

test("reads VS Code's file, with its comments, inputs and envFile", async () => {
  const path = scratch({
    ".vscode/mcp.json": `{ // ours
      "inputs": [{ "id": "api-key" }, { "id": "region", "default": "eu" }],
      "servers": {
        "files": { "type": "stdio", "command": "node", "args": ["\${workspaceFolder}/s.js", "\${input:region}"],
          "envFile": "\${workspaceFolder}/.env", "env": { "PORT": 80, "GONE": null, "B": "\${env:B}" } },
        "web": { "type": "sse", "url": "\${BASE:-https://example.com}/sse", "headers": { "Key": "\${input:api-key}" } },
      } }`,
    ".env": "\uFEFF# note\r\nexport A=\"one\\ntwo\"\r\nB=old\r\njunk\r\n  C = 'x#y' # why\r\nD='$ #'\r\nE=\r\n",
  });
  expect(await loadMcpConfig(path(".vscode/mcp.json"), { env: { B: "new", HAFT_INPUT_API_KEY: "k" } })).toEqual([
    {
      name: "files",
      command: "node",
      args: [`${path()}/s.js`, "eu"],
      cwd: path(),
      env: { A: "one\ntwo", B: "new", C: "x#y", D: "$ #", E: "", PORT: "80" },
    },
    { name: "web", type: "sse", url: "https://example.com/sse", headers: { Key: "k" } },
  ]);
});

test("warns of a variable that is not set", async () => {
  const warnings: string[] = [];
  const path = scratch({ "c.json": { mcpServers: { a: { command: "x", args: ["${env:A}", "${B}"] } } } })("c.json");
  const servers = await loadMcpConfig(path, { env: {}, onWarning: (warning) => warnings.push(warning) });
  expect(servers).toMatchObject([{ args: ["", "${B}"] }]);
  expect(warnings).toHaveLength(2);
});

test.each([
  { name: "no command", entry: {}, error: "has no command and no url" },
  { name: "args as text", entry: { command: "x", args: "a b" }, error: '"args" that are not a list' },
  { name: "a url with no scheme", entry: { url: "example.com" }, error: "not an HTTP address" },
  { name: "an input with no value", entry: { command: "${input:path}" }, error: 'needs the input "path"' },
])("refuses $name", async ({ entry, error }) => {
  await expect(loadMcpConfig(scratch({ "c.json": { mcpServers: { a: entry } } })("c.json"))).rejects.toThrow(error);
});
