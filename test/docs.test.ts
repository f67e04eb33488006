import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import ts from "typescript";
import { expect, test } from "vitest";
import { codeBlocks, PAGES } from "./support/docs.js";
import { repoPath, scratch } from "./support/files.js";
import { openaiServer } from "./support/openai-server.js";

/** These are type-checked and not run: they need a download, a vendor, a server or a test runner of their own. */
const NOT_RUN = /download: true|from "(ai|haft\/ai-sdk|haft\/vitest)"|haftMiddleware|McpServer|Workspace\.|runGateway/;

/** Where a snippet means another thing by a name than fixtures/docs/given.ts does. */
const MEANINGS: [snippet: RegExp, declaration: string][] = [
  [/generateText/, 'declare const tools: import("ai").ToolSet;'],
  [/withToolSearch/, 'declare const model: import("ai").LanguageModel;'],
  [/provider\.chat/, 'declare const provider: import("@ai-sdk/openai").OpenAIProvider, prompt: string;'],
  [/^(?![\s\S]*import.*haftMiddleware)[\s\S]*haftMiddleware/, 'import { haftMiddleware } from "haft/ai-sdk";'],
  [/proxy\.fetch\(request/, "declare const request: Request;"],
];

const snippets = PAGES.flatMap((page) => codeBlocks(page, "ts")).map(({ page, line, code }) => ({
  name: `${basename(page, ".md")}-${line}`,
  code,
}));

/** A user's project, with the built package installed and the files that the snippets name. */
function project(files: Record<string, string>) {
  const calls = [{ tool: "book_room", args: { room: "Oak" } }];
  const path = scratch({
    "package.json": { type: "module" },
    "examples/weather.ts": readFileSync(repoPath("examples/weather.ts")),
    "tools.py": 'def ping() -> str:\n    """Answer."""\n    return "pong"\n',
    "gold.json": calls,
    "trace.json": calls,
    "forbidden.json": [{ tool: "drop_table" }],
    ...files,
  });
  mkdirSync(path("node_modules"));
  symlinkSync(repoPath(""), path("node_modules/haft"), "junction");
  for (const name of ["zod", "ai", "openai", "vitest", "@ai-sdk", "@opentelemetry", "@types"])
    symlinkSync(repoPath(`node_modules/${name}`), path(`node_modules/${name}`), "junction");
  return path;
}

/** Shows that the compiler sees the package's types. */
const WRONG = 'import { call } from "haft";\nawait call({ model, tools, request: 5 });';

const given = readFileSync(repoPath("test/fixtures/docs/given.ts"), "utf8");

test("every TypeScript snippet compiles, strictly, against the built package", () => {
  const sources = snippets.map(({ name, code }) => {
    const declarations = MEANINGS.flatMap(([snippet, declaration]) => (snippet.test(code) ? declaration : []));
    return [`${name}.ts`, [code, ...declarations].join("\n")];
  });
  const files = { ...Object.fromEntries(sources), "given.ts": given, "wrong.ts": WRONG };
  const path = project(files);
  const program = ts.createProgram(Object.keys(files).map(path), {
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    target: ts.ScriptTarget.ES2023,
    lib: ["lib.es2023.d.ts"],
    module: ts.ModuleKind.NodeNext,
    moduleDetection: ts.ModuleDetectionKind.Force,
    types: ["node"],
    typeRoots: [path("node_modules/@types")],
  });
  const host = { getCurrentDirectory: path, getCanonicalFileName: String, getNewLine: () => "\n" };
  expect(snippets.length).toBeGreaterThan(30);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toMatch(
    /^wrong\.ts\(2,\d+\): error TS2322.*\n$/,
  );
});

test("the snippets that need only a model run against a mock", async () => {
  const server = await openaiServer(({ messages, tools }) =>
    tools && messages.at(-1).role === "user"
      ? { calls: [{ name: tools[0].function.name, arguments: { city: "Oslo" } }] }
      : "Light snow.",
  );
  const compile = (code: string) =>
    ts.transpile(code.replace(/http:\/\/(localhost|127\.0\.0\.1):\d+\/v1/g, server.url), {
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.ES2022,
    });
  const runnable = snippets.filter(({ code }) => !NOT_RUN.test(code));
  const path = project({
    ...Object.fromEntries(runnable.map(({ name, code }) => [`${name}.js`, compile(code)])),
    "given.js": compile(given),
    "all.js": `
      await import("./given.js");
      const text = request;
      for (const name of ${JSON.stringify(runnable.map(({ name }) => name))}) {
        globalThis.request = name.startsWith("proxy-") ? new Request(baseUrl + "/models") : text;
        console.log("\\n#", name);
        await import("./" + name + ".js").catch((error) => console.log("FAILED", name, error.message));
      }`,
  });
  const { stdout } = await promisify(execFile)(process.execPath, ["all.js"], {
    cwd: path(),
    env: { PATH: process.env.PATH, MOCK_URL: server.url, HAFT_OFFLINE: "1", HAFT_CACHE_DIR: path("cache") },
  });
  expect(stdout.match(/^FAILED.*/gm)).toBeNull();
  expect(runnable.length).toBeGreaterThan(20);
  expect(stdout).toMatch(/# README-\d+\nLight snow\.\n/);
  expect(stdout).toMatch(/# calling-\d+\nLight snow\.\nLight snow\./);
});
