import { isObject, tryParseJson } from "../../dist/base/index.js";
import { convertTools } from "../../dist/index.js";
import { complete, type Model, textOf, toMessage } from "../../dist/models/index.js";
import type { ToolCall } from "../../dist/tools/index.js";
import { type Answer, MAX_TOKENS } from "./answer.js";
import type { Case } from "./cases.js";

const INSTRUCTIONS = `You call functions to carry out the user's request. Make one or more calls, and write nothing else:
<tool_call>[
{"name": "function_name", "arguments": {"argument": "value"}}
]</tool_call>
If no function can do what is asked, leave the list empty: <tool_call>[]</tool_call>

These are the functions:`;

/** The shape that SmolLM2 was trained on, read with nothing but a JSON parser. */
export async function askInOwnShape(model: Model, { tools, request }: Case): Promise<Answer> {
  const definitions = JSON.stringify(convertTools(tools, "openai"), null, 1).replace(/(,)?\n */g, (_, comma) =>
    comma ? ", " : "",
  );
  const messages = [
    toMessage({ role: "system", content: `${INSTRUCTIONS}\n<tools>${definitions}</tools>` }),
    toMessage({ role: "user", content: request }),
  ];
  const start = performance.now();
  const { content, usage } = await complete(model, { messages, maxTokens: MAX_TOKENS, temperature: 0 });
  const listed = tryParseJson(/<tool_call>(.*)<\/tool_call>/s.exec(textOf(content))?.[1] ?? "");
  const calls = Array.isArray(listed) ? listed.filter((call) => isObject(call) && isObject(call.arguments)) : [];
  return {
    calls: calls as unknown as ToolCall[],
    prompt_tokens: usage?.prompt_tokens ?? 0,
    completion_tokens: usage?.completion_tokens ?? 0,
    seconds: (performance.now() - start) / 1000,
  };
}
