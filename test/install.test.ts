import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { tryParseJson } from "../src/base/index.js";
import { repoPath } from "./support/files.js";
import { openaiServer } from "./support/openai-server.js";
import { type PublicEntry, readPublicApi } from "./support/public-api.js";

const LARGEST_INSTALL_BYTES = 80e6;
/** The entries that need an optional peer, and the peer. */
const PEERS: Record<string, string> = { "haft/ai-sdk": "ai", "haft/vitest": "vitest" };

const folder = mkdtempSync(join(tmpdir(), "haft-install-"));
const project = (...path: string[]) => join(folder, "project", ...path);
const HAFT = project("node_modules/.bin/haft");
const env = { ...process.env, HAFT_CACHE_DIR: join(folder, "cache") };

async function run(program: string, args: string[], cwd = project()): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

beforeAll(async () => {
  await run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder], repoPath(""));
  const [tarball = ""] = readdirSync(folder).filter((name) => name.endsWith(".tgz"));
  mkdirSync(project());
  writeFileSync(project("package.json"), JSON.stringify({ private: true, type: "module" }));
  await run("npm", [
    "install",
    "--ignore-scripts",
    "--prefer-offline",
    "--no-audit",
    "--no-fund",
    join(folder, tarball),
  ]);
  for (const name of ["weather.ts", "library.py"]) cpSync(repoPath(`examples/${name}`), project(name));
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

test("the install is under 80 MB, has no install script, and brings no optional part", () => {
  const bytes = readdirSync(project("node_modules"), { recursive: true, encoding: "utf8" })
    .map((path) => lstatSync(project("node_modules", path)))
    .reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  expect(bytes).toBeLessThan(LARGEST_INSTALL_BYTES);

  const { packages } = JSON.parse(readFileSync(project("package-lock.json"), "utf8"));
  const { peerDependencies } = packages["node_modules/haft"];
  expect(Object.keys(packages).filter((path) => packages[path].hasInstallScript)).toEqual([]);
  expect(Object.keys(peerDependencies).filter((name) => `node_modules/${name}` in packages)).toEqual([]);
});

test("parse reads a reply against a TypeScript file", async () => {
  writeFileSync(project("reply.txt"), `<tool_call>{'name': 'get_forecast', 'arguments': {'city': 'Oslo'}}</tool_call>`);
  const printed = await run(HAFT, [
    "parse",
    "weather.ts",
    "--reply-file",
    "reply.txt",
    "--protocol",
    "auto",
    "--lenient",
    "--json",
  ]);
  expect(JSON.parse(printed)).toMatchObject({ ok: true, calls: [{ name: "get_forecast" }] });
});

test("the shipped grammar reads Python, and the shipped figures give advice", async () => {
  expect(await run(HAFT, ["render", "library.py", "--format", "names_only"])).toContain("- late_fee");
  expect(await run(HAFT, ["recommend", "--model", "qwen3:8b", "--json"])).toContain('"protocol"');
});

test("call runs a tool for an endpoint's model, and answers", async () => {
  const { url, model, chats } = await openaiServer(({ messages }) =>
    messages.at(-1).role === "tool" ? "It snows." : { calls: [{ name: "get_forecast", arguments: { city: "Oslo" } }] },
  );
  const endpoint = ["--base-url", url, "--model", model, "--protocol", "native"];
  const printed = await run(HAFT, ["call", "weather.ts", "--request", "Oslo?", "--execute", "--json", ...endpoint]);
  expect(JSON.parse(printed)).toMatchObject({ final_text: "It snows.", calls: [{ name: "get_forecast" }] });
  expect(chats.at(-1).messages.at(-1).content).toContain("light snow");
});

test("serve finds its playground and its docs", async () => {
  const server = spawn(HAFT, ["serve", "--json", "--port", "0"], { cwd: project(), env });
  const closed = once(server, "close");
  onTestFinished(async () => {
    server.kill();
    await closed;
  });
  const printed = { stdout: "", stderr: "" };
  server.stdout.on("data", (text) => (printed.stdout += text));
  server.stderr.on("data", (text) => (printed.stderr += text));
  await vi.waitUntil(() => tryParseJson(printed.stdout) || server.exitCode !== null, { timeout: 300_000 });
  expect(server.exitCode, printed.stderr).toBeNull();

  const pages = {
    "/": "playground/main.js",
    "/playground/main.js": "haft.playground",
    "/playground/main.css": "light-dark(",
    "/playground/icon.svg": "<svg",
    "/docs": "swagger-ui-bundle.js",
    "/docs/swagger-ui-bundle.js": "SwaggerUIBundle",
    "/docs/swagger-ui.css": ".swagger-ui",
    "/openapi.json": '"final_text"',
  };
  for (const [path, words] of Object.entries(pages)) {
    const response = await fetch(new URL(path, JSON.parse(printed.stdout).url), { headers: { accept: "text/html" } });
    expect([path, response.status, (await response.text()).includes(words)]).toEqual([path, 200, true]);
  }
});

const USES_TYPES = `
import { z } from "zod";
import * as haft from "haft";
const double = haft.defineTool({
  name: "double",
  input: z.object({ count: z.number() }),
  // @ts-expect-error The argument has the schema's type, which a declaration that fell to any would lose.
  execute: ({ count }) => count.toUpperCase(),
});
export const answer: haft.CallResult = await haft.call({ model: {} as haft.Model, tools: [double], request: "2" });
`;

/** Compiles a file that names every export of `entries`. Haft's declarations are checked too. */
async function compile(entries: PublicEntry[], options: object): Promise<string> {
  const lines = entries.map(({ specifier, values, types }, index) => {
    const names = [...values, ...types.map((name) => `type ${name}`)];
    return `export { ${names.map((name) => `${name} as ${name.split(" ").at(-1)}_${index}`)} } from "${specifier}";`;
  });
  writeFileSync(project("main.ts"), [...lines, USES_TYPES].join("\n"));
  const strictest = { strict: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true };
  const compilerOptions = { ...strictest, target: "es2023", noEmit: true, skipDefaultLibCheck: true, ...options };
  writeFileSync(project("tsconfig.json"), JSON.stringify({ compilerOptions, files: ["main.ts"] }));
  return run(project("node_modules/.bin/tsc"), []);
}

/** Gives the project one of the checkout's packages, as its user would have installed it. */
function lend(name: string): void {
  const link = project("node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(repoPath(`node_modules/${name}`), link);
  onTestFinished(() => rmSync(link));
}

const { entries } = readPublicApi(repoPath(""));
const withoutPeers = entries.filter(({ specifier }) => !(specifier in PEERS));

test("with no optional part, each entry that needs none has the values that it declares", async () => {
  const imports = withoutPeers.map(({ specifier }) => `Object.keys(await import("${specifier}"))`);
  const printed = await run(process.execPath, [
    "--input-type=module",
    "-e",
    `console.log(JSON.stringify([${imports}]))`,
  ]);
  expect(JSON.parse(printed)).toEqual(withoutPeers.map(({ values }) => values.toSorted()));
});

test("a strict project for the browser compiles against the root, with none of Node's types", async () => {
  const root = entries.filter(({ specifier }) => specifier === "haft");
  expect(await compile(root, { module: "preserve", lib: ["es2023", "dom"], types: [] })).toBe("");
});

test("a strict project for Node compiles with no optional part", async () => {
  lend("@types/node");
  expect(await compile(withoutPeers, { module: "nodenext", lib: ["es2023"], types: ["node"] })).toBe("");
});

test("a strict project with the optional peers compiles against every export", async () => {
  for (const name of ["@types/node", ...Object.values(PEERS)]) lend(name);
  // The peers' own declarations do not pass these settings.
  expect(await compile(entries, { module: "nodenext", types: ["node"], skipLibCheck: true })).toBe("");
});
