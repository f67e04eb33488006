// Sends the same requests to `haft serve` and `toolform serve`. It fails if a status differs, or if toolform gives
// a field that Haft lacks or gives with another type. With VERBOSE=1 it also lists the values that differ.
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../dist/system/node.js";
import { Comparison } from "./server/comparison.js";
import { CASES, type Case, DELIBERATE } from "./server/parity-cases.js";
import { type Served, serve } from "./server/serve.js";
import { printTable } from "./support.js";

const model = await listen(
  (request, response) => {
    const message = { role: "assistant", content: '{"name": "get_weather", "arguments": {"city": "Oslo"}}' };
    const chat = { choices: [{ message, finish_reason: "stop" }], usage: { prompt_tokens: 9, completion_tokens: 4 } };
    const body = request.url?.endsWith("/models") ? { data: [{ id: "mock" }] } : chat;
    request.resume().on("end", () => response.setHeader("content-type", "application/json").end(JSON.stringify(body)));
  },
  { host: "127.0.0.1", port: 0 },
);
const flags = ["--endpoint", `${model.url}/v1`, "--endpoint-model", "mock", "--endpoint-key-env", ""];
const env = { TOOLFORM_MAX_TOOLS: "60", TOOLFORM_MAX_TEXT_CHARS: "5000", TOOLFORM_MAX_BODY_BYTES: "200000" };
const [ours, theirs] = await Promise.all([serve("haft", flags, env), serve("toolform", flags, env)]);

const comparison = new Comparison();
const { gaps } = comparison;
let requests = 0;

async function ask({ url }: Served, [route, body, headers]: Case) {
  const [method, path = ""] = route.split(" ");
  const response = await fetch(url + (path.startsWith("/") ? path : `/api/v1/${path}`), {
    method,
    redirect: "manual",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  return { status: response.status, body: text.startsWith("{") ? JSON.parse(text) : null };
}

async function check(mine: Case, other = mine) {
  const [a, b] = await Promise.all([ask(ours, mine), ask(theirs, other)]);
  const route = mine[0].replace(/[\da-f]{32}/, "{id}").replace(/\?.*/, "");
  const context = JSON.stringify(mine[1], (key, value) => (key === "payload" ? typeof value : value))?.slice(0, 160);
  requests++;
  if (a.status !== b.status) gaps.add(`${route} gives ${a.status}, not ${b.status}, for ${context}`);
  else comparison.add(a.body, b.body, `${route} ${a.status} `);
  return [a.body, b.body];
}

comparison.add(ours.banner(), theirs.banner(), "serve --json ");
for (const { name } of (await ask(theirs, ["GET evidence"])).body.files) await check([`GET evidence/${name}`]);
for (const one of CASES) {
  const [a, b] = await check(one);
  if (!a?.job_id || !b?.job_id) continue;
  const job = (method: string, { job_id }: { job_id: string }): Case => [`${method} ab-test/${job_id}`];
  for (const [server, accepted] of [
    [ours, a],
    [theirs, b],
  ]) {
    while (/queued|running/.test((await ask(server, job("GET", accepted))).body.status)) await sleep(100);
  }
  for (const method of ["GET", "DELETE"]) await check(job(method, a), job(method, b));
}
await Promise.all([ours.stop(), theirs.stop(), model.drain()]);

const isDeliberate = (gap: string): boolean => DELIBERATE.some((pattern) => pattern.test(gap));
const faults = [...gaps].filter((gap) => !isDeliberate(gap));
printTable(
  "The same requests to both servers",
  [
    "requests",
    "toolform's fields",
    "with an equal value",
    "null in Haft only",
    "deliberate differences",
    "missing or mistyped",
  ],
  [[requests, comparison.fields, comparison.equal, comparison.emptied, gaps.size - faults.length, faults.length]],
);
for (const line of [...faults, ...(process.env.VERBOSE ? comparison.differences.values() : [])]) console.log(line);
if (faults.length > 0) process.exitCode = 1;
