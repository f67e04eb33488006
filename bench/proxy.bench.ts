// What the proxy adds to a request, beside forge's proxy; 500 streams at once; and a client that stops reading.
// PARTS=delay,peer,streams,slow picks among them. forge needs Python 3.12 or later: name it in HAFT_BENCH_PYTHON.
import { setTimeout as sleep } from "node:timers/promises";
import { generateCatalogue } from "../dist/measure/index.js";
import { convertTools } from "../dist/tools/index.js";
import { startForge } from "./proxy/forge.js";
import { open, post, type Target } from "./proxy/post.js";
import { startUpstream, type Upstream } from "./proxy/upstream.js";
import { usage } from "./server/load.js";
import { type Served, serve } from "./server/serve.js";
import { median, printTable } from "./support.js";

const parts = (process.env.PARTS ?? "delay,peer,streams,slow").split(",");
const CHAT = "/v1/chat/completions";
const weather = { name: "get_weather", parameters: { type: "object", properties: { city: { type: "string" } } } };
const CALL = { name: weather.name, arguments: { city: "Oslo" } };
const CODE =
  'export function total(items: Item[]): number {\n  return items.reduce((sum, item) => sum + item["price"], 0);\n}\n';

/** A conversation in one API, in which each earlier turn is a call and 3 KB of source code. */
function conversation(path: string, nTools: number, turns: number, stream = false): string {
  const others = convertTools(generateCatalogue({ nTools: nTools - 1, seed: 1 }), "openai") as {
    function: typeof weather;
  }[];
  const tools = [...others.map((tool) => tool.function), weather];
  const steps = Array.from({ length: turns }, (_, turn) => ({
    id: `call_${turn}`,
    input: { city: `City ${turn}` },
    output: CODE.repeat(27),
  }));
  const { name } = weather;
  const asked = { role: "user", content: "What is the weather in Oslo?" };
  const fields = {
    [CHAT]: {
      tools: tools.map((tool) => ({ type: "function", function: tool })),
      messages: [
        asked,
        ...steps.flatMap(({ id, input, output }) => [
          {
            role: "assistant",
            content: "",
            tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
          },
          { role: "tool", tool_call_id: id, content: output },
        ]),
      ],
    },
    "/v1/responses": {
      store: false,
      tools: tools.map((tool) => ({ type: "function", ...tool })),
      input: [
        asked,
        ...steps.flatMap(({ id, input, output }) => [
          { type: "function_call", call_id: id, name, arguments: JSON.stringify(input) },
          { type: "function_call_output", call_id: id, output },
        ]),
      ],
    },
    "/v1/messages": {
      max_tokens: 1000,
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
      messages: [
        asked,
        ...steps.flatMap(({ id, input, output }) => [
          { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
          { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
        ]),
      ],
    },
  };
  return JSON.stringify({ model: "bench", stream, ...fields[path] });
}

let variants = 0;

/** The same request with other text in every earlier result, so that the proxy has seen none of them. */
function unseen(text: string): Buffer {
  const serial = (variants++).toString(36).padStart(4, "0");
  let count = 0;
  const own = text.replaceAll('"export function total', () => `"export ${serial} ${String(count++).padStart(9)}`);
  return Buffer.from(own.replace(/"call_(\d+)"/g, `"${serial}_$1"`));
}

/** The median time through the proxy, less that of the same body sent straight to the upstream. They take turns. */
async function addedMs(
  proxy: Target,
  upstream: Upstream,
  path: string,
  body: () => Buffer,
  rounds: number,
): Promise<number> {
  const [through, straight]: [number[], number[]] = [[], []];
  for (let round = -rounds; round < rounds; round++) {
    const sent = body();
    const [proxied, direct] = [await post(proxy, path, sent), await post(upstream, CHAT, sent)];
    if (!/"(tool_calls|tool_use|function_call)"/.test(proxied.text))
      throw new Error(`no call came back: ${proxied.text.slice(0, 300)}`);
    if (round < 0) continue;
    through.push(proxied.ms);
    straight.push(direct.ms);
  }
  return median(through) - median(straight);
}

function always(text: string): () => Buffer {
  const body = Buffer.from(text);
  return () => body;
}

const SIZES = [
  { nTools: 8, turns: 0, rounds: 300 },
  { nTools: 40, turns: 140, rounds: 40 },
];
/** Node compiles a request's path to fast code only after a few thousand have taken it. */
const WARM_UP = 3000;
const PATHS = [CHAT, "/v1/responses", "/v1/messages"];
const kilobytes = (text: string): string => `${Math.round(text.length / 1000)} KB`;

async function measureDelay(haft: Served, upstream: Upstream): Promise<void> {
  upstream.answer = { pieces: ["<tool_call>", JSON.stringify(CALL), "</tool_call>"] };
  const rows: (string | number)[][] = [];
  async function measure(path: string, size: (typeof SIZES)[0], note: string, bodies = always): Promise<void> {
    const { nTools, turns, rounds } = size;
    const [whole, streamed] = [conversation(path, nTools, turns), conversation(path, nTools, turns, true)];
    const added = (text: string): Promise<number> => addedMs(haft, upstream, path, bodies(text), rounds);
    const request = `${kilobytes(whole)}: ${nTools} tools, ${turns} earlier calls${note}`;
    rows.push([path, request, await added(whole), await added(streamed)]);
  }
  const [small, large] = SIZES as [(typeof SIZES)[0], (typeof SIZES)[0]];
  await measure(CHAT, small, ", on a server just started");
  for (const path of PATHS) {
    const bodies = [false, true].map((stream) => Buffer.from(conversation(path, small.nTools, 0, stream)));
    for (let at = 0; at < WARM_UP / PATHS.length; at++) await post(haft, path, bodies[at % 2] as Buffer);
  }
  for (const size of SIZES) for (const path of PATHS) await measure(path, size, "");
  await measure(CHAT, large, ", none seen before", (text) => () => unseen(text));
  printTable("Milliseconds added at the median, with a text-only model", ["API", "Request", "Whole", "Streamed"], rows);
}

async function compareWithForge(haft: Served, upstream: Upstream): Promise<void> {
  const forge = await startForge(upstream.url);
  const rows: (string | number)[][] = [];
  upstream.answer = { pieces: ["<tool_call>", JSON.stringify(CALL), "</tool_call>"] };
  for (const { nTools, turns, rounds } of SIZES) {
    const body = conversation(CHAT, nTools, turns);
    const added = (proxy: Target): Promise<number> => addedMs(proxy, upstream, CHAT, always(body), rounds / 2);
    rows.push([`Added to a request of ${kilobytes(body)}`, await added(haft), await added(forge)]);
  }
  upstream.answer = { pieces: Array(50).fill("Words come. "), gapMs: 20 };
  const firstWords = async (proxy: Target): Promise<number> => {
    const started = performance.now();
    for await (const chunk of await open(proxy, CHAT, Buffer.from(conversation(CHAT, 8, 0, true))))
      if (String(chunk).includes("Words")) return performance.now() - started;
    throw new Error("no words came back");
  };
  rows.push(["First words of a reply that takes 1 s", await firstWords(haft), await firstWords(forge)]);
  await forge.stop();
  printTable("Milliseconds, beside forge 0.10.0", ["", "Haft", "forge"], rows);
}

async function holdStreams(haft: Served, upstream: Upstream): Promise<void> {
  const COUNT = 500;
  const pieces = [...Array(40).fill("Words come. "), `<tool_call>${JSON.stringify(CALL)}</tool_call>`];
  upstream.answer = { pieces, gapMs: 100, together: COUNT };
  const texts = PATHS.map((path) => conversation(path, 20, 5, true));
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, usage(haft).megabytes);
  }, 50);
  const replies = await Promise.all(
    Array.from({ length: COUNT }, (_, at) => post(haft, PATHS[at % 3] ?? "", unseen(texts[at % 3] ?? ""))),
  );
  clearInterval(watch);
  const failed = replies.filter(({ text }) => !text.includes('"status":"calls"')).length;
  const row = [COUNT, kilobytes(texts[0] ?? ""), failed, peak];
  printTable("Streams, all open at the upstream at once", ["Streams", "Request", "Failed", "Peak MB"], [row]);
}

async function readSlowly(haft: Served, upstream: Upstream): Promise<void> {
  upstream.answer = { pieces: Array(1_000_000).fill("Words come. ") };
  const before = usage(haft).megabytes;
  const sentBefore = upstream.sentBytes;
  const reply = await open(haft, CHAT, Buffer.from(conversation(CHAT, 8, 0, true)));
  const rows: (string | number)[][] = [];
  for (const seconds of [3, 6, 9]) {
    await sleep(3000);
    rows.push([seconds, (upstream.sentBytes - sentBefore) / 1e6, usage(haft).megabytes - before]);
  }
  reply.destroy();
  printTable(
    "A client that reads nothing of a million tokens",
    ["Seconds", "MB taken from the upstream", "MB of growth"],
    rows,
  );
}

const upstream = await startUpstream();
const jobs = { delay: measureDelay, streams: holdStreams, slow: readSlowly, peer: compareWithForge };
for (const [, job] of Object.entries(jobs).filter(([name]) => parts.includes(name))) {
  const flags = [
    "--endpoint",
    upstream.url,
    "--endpoint-model",
    "bench",
    "--format",
    "hermes_tools",
    "--protocol",
    "tool_call_tags",
  ];
  const haft = await serve("haft", flags);
  await job(haft, upstream).finally(() => haft.stop());
}
upstream.close();
