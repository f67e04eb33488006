import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { haft } from "../../test/support/cli.js";
import { scratch } from "../../test/support/files.js";
import { openaiServer } from "../../test/support/openai-server.js";
import { echo, haftIn, sequential, step } from "../../test/support/workflows.js";
import { findProfile, profilePath } from "../advisor/node.js";
import { describeError } from "../base/index.js";
import { pinTools } from "../guard/index.js";
import { loadLock } from "../guard/node.js";
import { evaluateFiles, loadBaseline } from "../score/node.js";
import { loadThreshold, readQueries } from "../search/node.js";
import { loadMcpConfig, loadTools } from "../sources/node.js";
import { readTools } from "../tools/index.js";
import { loadTrace } from "../traces/node.js";

type Server = Awaited<ReturnType<typeof openaiServer>>;
type Notation = "json" | "lines" | "yaml" | "typescript" | "python" | "env" | "text";

interface Kind {
  name: string;
  notation: Notation;
  /** Its place in the project. */
  file: string;
  text: string;
  /** What Haft makes of it. `at` gives the path of any file in the project. */
  read(path: string, at: (name?: string) => string, server: Server): Promise<unknown>;
}

interface Way {
  name: string;
  /** The default is every notation. */
  only?: Notation[];
  save(text: string, notation: Notation): string | Uint8Array;
}

/** In every file and every result. It has characters that UTF-8 and Windows-1252 spell differently, and both comment marks. */
const WORDS = "Zürich – 5 € // at /* 9 */ no#1";
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const lines = (...values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const TOOLS = ["weather", "hotels"].map((name) => ({ name, description: WORDS, parameters }));
const CALLS = TOOLS.map(({ name }) => ({ tool: name, args: { city: WORDS } }));
const EXAMPLES = TOOLS.map(({ name }) => ({
  request: `${name} ${WORDS}`,
  calls: [{ name, arguments: { city: "x" } }],
}));
const QUERIES = TOOLS.map(({ name }) => ({ query: WORDS, relevant: [name] }));
const PROVIDER = { type: "openai_compatible", model: "test-model", base_url: "MOCK_URL", api_key_env: "SAVED_KEY" };
const MEASURED = { accuracy: 90, interval: [80, 95], requests: 9, source: WORDS, date: "2026-01-01" };
const ENV = `OTHER=1\nSAVED_KEY=key-of-the-file\nNOTE="${WORDS}"\n`;

const PROJECT = {
  "tools.json": json(TOOLS),
  "gold.json": json(CALLS),
  "trace.json": json(CALLS),
  "mcp.json": json({ mcpServers: { files: { command: "node", args: [WORDS], envFile: "server.env" } } }),
  "server.env": ENV,
  ".haft/.env": ENV,
  ".haft/inputs.json": json({ topic: WORDS }),
  ".haft/prompts/ask.md": `${WORDS}\nMore.\n`,
  ".haft/providers/mock.json": json({ agents: [{ name: "mock", provider: PROVIDER }], default_agent: "mock" }),
  ".haft/workflows/w.json": json({ processes: [sequential(step("answer", `{prompts/ask} {inputs/topic} ${WORDS}`))] }),
};

const tools = async (path: string) =>
  (await loadTools(path)).map(({ name, description, inputSchema }) => [name, description, inputSchema]);
const calls = async (path: string) => (await loadTrace(path)).calls;
const score = async (at: (name: string) => string, gold: string, forbidden?: string) => ({
  ...(await evaluateFiles(gold, at("trace.json"), { forbidden })),
  timestamp: "",
});

/** What a model is sent when the command runs in the project. */
async function sentBy(folder: string, server: Server, argv: string[]) {
  const { code, stderr } = await haftIn(folder, argv);
  if (code !== 0) throw new Error(stderr);
  const chats = server.requests.splice(0).filter(({ body }) => body?.messages);
  return chats.map(({ body, headers }) => [body.messages, headers.authorization]);
}
const runWorkflow: Kind["read"] = (_, at, server) =>
  sentBy(at(), server, ["run", "w", "--json-file", ".haft/inputs.json"]);
const measure: Kind["read"] = (path, at, server) =>
  sentBy(at(), server, [
    ...["ab-test", "--base-url", server.url, "--model", server.model, "--formats", "typescript", "--concurrency", "1"],
    ...["--tools-file", "tools.json", "--examples", path],
  ]);

const kind = (name: string, notation: Notation, file: string, text: string, read: Kind["read"]): Kind => ({
  name,
  notation,
  file,
  text,
  read,
});
const inProject = (name: string, notation: Notation, file: keyof typeof PROJECT, read: Kind["read"]) =>
  kind(name, notation, file, PROJECT[file], read);

const KINDS: Kind[] = [
  inProject("tools in JSON", "json", "tools.json", tools),
  kind("tools in JSON Lines", "lines", "tools.jsonl", lines(...TOOLS), tools),
  kind("tools in JSON with no extension", "json", "tools", json(TOOLS), tools),
  kind("tools in YAML", "yaml", "tools.yaml", `- name: weather\n  description: |-\n    ${WORDS}\n    More.\n`, tools),
  kind(
    "tools in TypeScript",
    "typescript",
    "tools.ts",
    `/**\n * ${WORDS.replace("*/", "")}\n * More.\n * @param city Its name,\n * in English.\n */\nexport function weather(city: string) {\n  return city;\n}\n`,
    tools,
  ),
  kind(
    "tools in Python",
    "python",
    "tools.py",
    `def weather(city: str):\n    """${WORDS}\n    More.\n\n    Args:\n        city: Its name,\n            in English.\n    """\n    return city\n`,
    tools,
  ),
  kind("examples", "lines", "examples.jsonl", lines(...EXAMPLES), measure),
  kind("queries", "lines", "queries.jsonl", lines(...QUERIES), (path) => readQueries(path)),
  kind("queries in a list", "json", "queries.json", json(QUERIES), (path) => readQueries(path)),
  inProject("gold", "json", "gold.json", (path, at) => score(at, path)),
  kind("gold in JSON Lines", "lines", "gold.jsonl", lines(...CALLS), (path, at) => score(at, path)),
  kind("forbidden rules", "json", "rules.json", json(CALLS), (path, at) => score(at, at("gold.json"), path)),
  inProject("a trace", "json", "trace.json", calls),
  kind("a trace in JSON Lines", "lines", "trace.jsonl", lines(...CALLS), calls),
  inProject("a workflow", "json", ".haft/workflows/w.json", runWorkflow),
  inProject("its inputs", "json", ".haft/inputs.json", runWorkflow),
  inProject("a prompt", "text", ".haft/prompts/ask.md", runWorkflow),
  inProject("providers", "json", ".haft/providers/mock.json", runWorkflow),
  inProject("a workspace's .env", "env", ".haft/.env", runWorkflow),
  inProject("an MCP configuration", "json", "mcp.json", (path) => loadMcpConfig(path)),
  inProject("an MCP server's .env", "env", "server.env", (_, at) => loadMcpConfig(at("mcp.json"))),
  kind(
    "a profile",
    "json",
    `.haft/profiles/${profilePath("m").split(/[\\/]/).at(-1)}`,
    json({ format_version: 1, model: "m", endpoint: null, format: null, protocol: "native", measured: MEASURED }),
    async (_, at) => (await findProfile("m", { cwd: at() }))?.profile,
  ),
  kind("a lock file", "json", "haft.lock", json(await pinTools(readTools(TOOLS))), loadLock),
  kind(
    "a baseline",
    "json",
    "baseline.json",
    json({ version: WORDS, created_at: "2026-01-01", gold_file_hash: null, metrics: { f1_score: 1 }, metadata: {} }),
    (path) => loadBaseline(path),
  ),
  kind("thresholds", "json", "thresholds.json", json({ format_version: 1, thresholds: { [WORDS]: 0.5 } }), (path) =>
    loadThreshold(path, WORDS),
  ),
  kind(
    "a reply",
    "text",
    "reply.txt",
    `${WORDS}\n<tool_call>\n${json({ name: "weather", arguments: { city: WORDS } })}</tool_call>\n`,
    async (path, at) => {
      const { stdout, stderr } = await haft([
        "parse",
        at("tools.json"),
        "--reply-file",
        path,
        "--protocol",
        "tool_call_tags",
        "--json",
      ]);
      if (stdout === "") throw new Error(stderr);
      return JSON.parse(stdout).calls;
    },
  ),
];

const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const JSONS: Notation[] = ["json", "lines"];
const commentMark = (notation: Notation) => ([...JSONS, "typescript"].includes(notation) ? "//" : "#");

const HARMLESS: Way[] = [
  { name: "a byte order mark", save: (text) => `\uFEFF${text}` },
  { name: "UTF-16, as PowerShell writes it", save: (text) => utf16(`\uFEFF${crlf(text)}`) },
  { name: "big-endian UTF-16", save: (text) => utf16(`\uFEFF${text}`).swap16() },
  { name: "UTF-16 with no mark", save: utf16 },
  { name: "Windows-1252", save: (text) => Buffer.from(text.replaceAll("€", "\x80").replaceAll("–", "\x96"), "latin1") },
  { name: "gzip", save: (text) => gzipSync(text) },
  { name: "CRLF", save: crlf },
  { name: "CR alone", save: (text) => text.replaceAll("\n", "\r") },
  { name: "no last line break", save: (text) => text.trimEnd() },
  { name: "blank lines around it", save: (text) => `\n  \n${text}\n\n` },
  { name: "blank lines and spaces in it", only: [...JSONS, "env"], save: (text) => text.replaceAll("\n", " \t\n\n") },
  {
    name: "a comment above and below",
    only: [...JSONS, "yaml", "typescript", "python", "env"],
    save: (text, notation) => `${commentMark(notation)} see [1], {it's} "new"\n\n${text}${commentMark(notation)} end`,
  },
  {
    name: "a comment after each line",
    only: [...JSONS, "env"],
    save: (text, notation) => text.replaceAll("\n", ` ${commentMark(notation)} note\n`),
  },
  { name: "a block comment", only: JSONS, save: (text) => `/* old:\n{"tool": "gone"}\n*/\n${text}` },
  { name: "# comments", only: ["lines"], save: (text) => text.replaceAll("\n", "\n# it's /* a note\n") },
  { name: "trailing commas", only: JSONS, save: (text) => text.replace(/(["\w\]}])(?=\n *[\]}]|\}+$)/gm, "$1,") },
  { name: "a comma after each record", only: ["lines"], save: (text) => text.replaceAll("\n", ", // note\n") },
  { name: "files with marks, joined", only: ["lines"], save: (text) => text.replace(/^(?=.)/gm, "\uFEFF") },
  { name: "export before each name", only: ["env"], save: (text) => text.replace(/^(?=.)/gm, "export ") },
];

const HARMFUL: (Way & { cause: RegExp })[] = [
  { name: "a zip archive", save: (text) => `PK\x03\x04\0\0${text}`, cause: /is not text in UTF-8 or UTF-16/ },
  { name: "cut short", only: JSONS, save: (text) => text.trimEnd().slice(0, -1), cause: /line \d+.*ends too early/ },
  {
    name: "curly quotes",
    only: JSONS,
    save: (text) => text.replace(/"(\w+)"/, "“$1”"),
    cause: /line \d.*curly quotes/,
  },
  {
    name: "single quotes",
    only: JSONS,
    save: (text) => text.replace(/"(\w+)"/, "'$1'"),
    cause: /line \d.*double quotes/,
  },
  { name: "a no-break space", only: JSONS, save: (text) => text.replace('":', '":\u00A0'), cause: /line \d.*no-break/ },
  { name: "a Windows path", only: JSONS, save: (text) => text.replace('"', '"C:\\data'), cause: /line \d.*backslash/ },
  {
    name: "a merge conflict",
    only: JSONS,
    save: (text) => text.replace("\n", "\n<<<<<<< HEAD\n"),
    cause: /line 2.*merge/,
  },
  {
    name: "an open comment",
    only: JSONS,
    save: (text) => text.replace("\n", "\n/* old\n").replaceAll("*/", ""),
    cause: /line 2/,
  },
];

describe.each(KINDS)("$name", ({ notation, file, text, read }) => {
  const applies = ({ only }: Way) => only?.includes(notation) ?? true;
  /** Reads the file as each way saves it, always at one path, as results may name it. */
  async function project() {
    const server = await openaiServer(echo);
    const withUrl = (content: string) => content.replace("MOCK_URL", server.url);
    const at = scratch(Object.fromEntries(Object.entries(PROJECT).map(([name, content]) => [name, withUrl(content)])));
    mkdirSync(dirname(at(file)), { recursive: true });
    return (save: Way["save"]) => {
      writeFileSync(at(file), save(withUrl(text), notation));
      return read(at(file), at, server);
    };
  }

  test("reads the same however it was saved", async () => {
    const readAs = await project();
    const clean = await readAs((same) => same);
    expect(JSON.stringify(clean)).toContain("Zürich – 5 €");
    for (const { name, save } of HARMLESS.filter(applies))
      expect.soft(await readAs(save).catch(describeError), name).toEqual(clean);
  });

  test("names the file and the cause when it is damaged", async () => {
    const readAs = await project();
    for (const { name, save, cause } of HARMFUL.filter(applies)) {
      const message = await readAs(save).then(() => "it was read", describeError);
      expect.soft(message, name).toMatch(cause);
      expect.soft(message, name).toContain(file.split("/").at(-1));
    }
  });
});
