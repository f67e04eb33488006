import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { haft } from "./cli.js";
import { scratch } from "./files.js";
import type { ServerScript } from "./http-server.js";
import { openaiServer } from "./openai-server.js";

export const lastRequest = (body: any): string =>
  body.messages.findLast(({ role }: any) => role === "user")?.content ?? "";

/** The model of the recorded cases: the last user message in capitals, cut to 200 characters. */
export const echo = (body: any) => ({
  text: [...lastRequest(body).toUpperCase()].slice(0, 200).join(""),
  usage: { prompt_tokens: 1, completion_tokens: 1, cached_tokens: 0 },
});

export const step = (name: string, prompt: string, more: object = {}) => ({
  step_name: name,
  system_message: "Be brief.",
  prompt_template: prompt,
  ...more,
});
export const sequential = (...steps: object[]) => ({ process_type: "sequential", process_name: "ask", steps });
export const template = (text: string, key = "text") => ({ process_type: "template", template: text, result_key: key });
export const map = (items: string, more: object) => ({ process_type: "map", process_name: "each", items, ...more });
export const source = (spec: object, more: object = {}) => ({
  process_type: "source",
  source: spec,
  section: "outputs",
  ...more,
});
export const sink = (spec: object | string, from?: string, more: object = {}) => ({
  process_type: "sink",
  process_name: "save",
  sink: spec,
  from,
  ...more,
});

/** Every file under a folder, by relative path, without the journals. */
export function filesIn(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  const kept = paths.filter((path) => !/(^|\/)runs\//.test(path));
  return Object.fromEntries(kept.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

/** Runs the program as if from `folder`. */
export async function haftIn(folder: string, argv: string[], options: Parameters<typeof haft>[1] = {}) {
  const before = process.cwd();
  process.chdir(folder);
  return haft(argv, { ...options, env: { MOCK_KEY: "x", ...options.env } }).finally(() => process.chdir(before));
}

interface ProjectOptions {
  files?: Record<string, string | Uint8Array | object>;
  script?: ServerScript;
  provider?: object;
}

/** A project whose workflow `w` has these processes, and whose default agent is a mock. */
export async function project(processes: object[], { files, script = echo, provider }: ProjectOptions = {}) {
  const server = await openaiServer(script);
  const mock = {
    type: "openai_compatible",
    model: server.model,
    base_url: server.url,
    api_key_env: "MOCK_KEY",
    max_retries: 0,
  };
  const root = scratch(
    Object.fromEntries(
      Object.entries({
        ".haft/providers/mock.json": {
          agents: [{ name: "mock", provider: { ...mock, ...provider } }],
          default_agent: "mock",
        },
        ".haft/workflows/w.json": { processes },
        ...files,
      }).map(([name, content]) => [`project/${name}`, content]),
    ),
  );
  const path = (name = "") => root(`project/${name}`);
  const cli = (argv: string[], options?: Parameters<typeof haft>[1]) => haftIn(path(), argv, options);
  const run = async (...flags: string[]) => {
    const done = await cli(["run", "w", "--json-output", "--quiet", ...flags]);
    return { ...done, outputs: done.stdout ? done.json().outputs : undefined };
  };
  const journals = () =>
    readdirSync(path(".haft/runs")).flatMap((name) => (name.endsWith(".jsonl") ? path(`.haft/runs/${name}`) : []));
  const read = (name: string) => readFileSync(path(name), "utf8");
  const asked = () => server.chats.map(lastRequest);
  return { path, server, cli, run, journals, read, asked };
}

/** A copy of a project whose providers are sent to `url`. */
export function copyProject(folder: string, url: string): string {
  const copy = scratch()();
  cpSync(folder, copy, { recursive: true });
  for (const [name, text] of Object.entries(filesIn(copy)))
    if (name.endsWith(".json")) writeFileSync(join(copy, name), text.replaceAll("http://127.0.0.1:18431/v1", url));
  return copy;
}
