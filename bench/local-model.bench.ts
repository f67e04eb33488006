import { complete, toMessage, type Usage } from "../dist/models/index.js";
import { localModel, pullLocalModel } from "../dist/models/node.js";
import { printTable } from "./support.js";

// A slice of an `ab-test` run on the default model: long system prompts that take turns, and short replies.
const PROMPT_TOKENS = [1000, 1600, 2400, 3000];
const REPLY_TOKENS = 24;

const TOOL_TOKENS = 25;
const systems = PROMPT_TOKENS.map((tokens, index) => {
  const line =
    "lookup(city: string, days: number) returns the weather forecast for that city over those coming days.\n";
  return `Format ${index}.\n${line.repeat(tokens / TOOL_TOKENS)}`;
});

await pullLocalModel();
const model = localModel({ sequences: systems.length });
let asked = 0;

async function ask(system: string, maxTokens: number): Promise<Usage> {
  const question = `${asked++}: Will it rain in Lisbon over the next three days, and should I pack a coat for the trip?`;
  const messages = [toMessage({ role: "system", content: system }), toMessage({ role: "user", content: question })];
  // A grammar without an end gives every reply the same length.
  const { usage } = await complete(model, { messages, maxTokens, grammar: "root ::= [ -~] root" });
  if (!usage) throw new Error("The embedded model reported no usage.");
  return usage;
}

async function measure(maxTokens: number, together: boolean): Promise<{ seconds: number; evaluated: number }> {
  const start = performance.now();
  const usages = together ? await Promise.all(systems.map((system) => ask(system, maxTokens))) : [];
  if (!together) for (const system of systems) usages.push(await ask(system, maxTokens));
  const evaluated = usages.reduce((sum, usage) => sum + usage.prompt_tokens - usage.cached_tokens, 0);
  return { seconds: (performance.now() - start) / 1000 / systems.length, evaluated: evaluated / systems.length };
}

await model.contextWindow();
const cold = await measure(2, true);
const warm = await measure(2, true);
const inTurn = await measure(2 + REPLY_TOKENS, false);
const batched = await measure(2 + REPLY_TOKENS, true);
await model.close();

const perReplyToken = ({ seconds }: { seconds: number }): number => (seconds - warm.seconds) / REPLY_TOKENS;

printTable(
  `The embedded model (${model.id}), ${systems.length} sequences`,
  ["Measure", "Value"],
  [
    [`First token, new prompt (${Math.round(cold.evaluated)} tokens evaluated), s`, cold.seconds],
    [`First token, system prompt held (${Math.round(warm.evaluated)} tokens evaluated), s`, warm.seconds],
    ["Prompt tokens/s", cold.evaluated / cold.seconds],
    ["Reply tokens/s, one request at a time", 1 / perReplyToken(inTurn)],
    [`Reply tokens/s, ${systems.length} at once`, 1 / perReplyToken(batched)],
  ],
);
