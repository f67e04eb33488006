import { HaftError, type Json, type JsonObject, parseJson, stringifyJson, tryParseJson } from "../../base/index.js";
import { type Message, type ModelRequest, textOf, toMessage } from "../../models/index.js";
import { describeProblems, schemaWarnings, validateValue } from "../../tools/index.js";
import { allSteps } from "../document/document.js";
import type { WorkflowFile } from "../read-workflow.js";
import type { Answer, StepCalls } from "./step-calls.js";
import type { ToolAnswer } from "./with-tools.js";

const CORRECTIONS = 2;
const MOST_PROBLEMS = 8;

type Reading = { value: Json; problem?: undefined } | { problem: string };

/** A schema that cannot be checked as it is written would let anything through. */
export function checkSchemas({ processes, source }: WorkflowFile, warn: (message: string) => void): void {
  for (const { outputSchema, path } of allSteps(processes)) {
    const problems = outputSchema ? schemaWarnings(outputSchema) : [];
    const fault = problems.find((problem) => /\btype\b/.test(problem));
    if (fault) {
      throw new HaftError("invalid_workflow", `${source}: ${path}.output_schema is not valid: ${fault}`, {
        hint: "Correct it there.",
        details: { file: source, path: `${path}.output_schema` },
      });
    }
    for (const problem of problems) warn(`${source}: ${path}.output_schema: ${problem}`);
  }
}

export function instructionFor(schema: JsonObject): string {
  return `Give your answer as JSON alone, valid under this JSON Schema:\n${stringifyJson(schema)}`;
}

/** Asks until a reply fits the schema, saying each time what was wrong. `first` is an answer that tools led to. */
export async function askForData(
  calls: StepCalls,
  schema: JsonObject,
  opening: readonly Message[],
  first: ToolAnswer | undefined,
): Promise<Json> {
  const constraint = await constraintFor(calls, schema);
  let messages = first ? withResultsAsText(opening, first) : opening;
  let answer: Answer = first ?? (await calls.ask(messages, constraint));
  for (let corrections = 0; ; corrections++) {
    const reading = readData(answer, schema);
    if (reading.problem === undefined) return reading.value;
    if (corrections === CORRECTIONS || answer.finish_reason !== "stop") {
      throw new HaftError("step_failed", `the reply does not fit the output_schema: ${reading.problem}`, {
        hint:
          answer.finish_reason === "length"
            ? "Raise the agent's max_tokens."
            : "Simplify the schema, or use another model.",
      });
    }
    messages = [
      ...messages,
      toMessage({ role: "assistant", content: answer.text || "(nothing)" }),
      toMessage({
        role: "user",
        content: `That does not fit the schema: ${reading.problem}. Send the corrected JSON alone.`,
      }),
    ];
    answer = await calls.ask(messages, constraint);
  }
}

/** Where the model can be held to the schema as it writes, it is. */
async function constraintFor(
  { agent, signal }: StepCalls,
  schema: JsonObject,
): Promise<Pick<ModelRequest, "jsonSchema" | "grammar">> {
  // A server's grammar would also hold a model's reasoning, so only the embedded model is given one.
  if (agent.provider.api === "local" && (await agent.model.supports("grammar", { signal }))) {
    const { compileValueGrammar } = await import("../../protocols/index.js");
    return { grammar: compileValueGrammar(schema) };
  }
  // OpenAI's own service takes no other kind of schema, and Anthropic's refuses many keywords.
  const takesSchema = schema.type === "object" && agent.provider.api === "openai";
  return takesSchema && (await agent.model.supports("json_schema", { signal })) ? { jsonSchema: schema } : {};
}

/** A correction is asked for with no tools, so what they returned goes into the request as text. */
function withResultsAsText(opening: readonly Message[], { calls }: ToolAnswer): readonly Message[] {
  if (calls.length === 0) return opening;
  const lines = calls.map(({ tool, args, result, error }) => stringifyJson({ tool, args, result, error }));
  const request = opening.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
  const content = [...request, "", "Tool results:", ...lines].join("\n");
  return [...opening.filter(({ role }) => role !== "user"), toMessage({ role: "user", content })];
}

function readData({ text, finish_reason }: Answer, schema: JsonObject): Reading {
  if (finish_reason !== "stop")
    return { problem: `it was ${finish_reason === "length" ? "cut off" : "stopped by a filter"}` };
  const said = text.replace(/^[\s\S]*<\/think>/, "").trim();
  const found = findJson(said);
  // A model that is asked for one word seldom puts it in quotes.
  if (typeof found !== "string" && schema.type === "string" && validateValue(schema, said).ok) return { value: said };
  if (found === undefined) return { problem: "it is not JSON" };
  const validation = validateValue(schema, found, { undeclared: "allow" });
  if (validation.ok) return { value: found };
  const problems = describeProblems(validation).slice(0, MOST_PROBLEMS).join("; ");
  return {
    problem: problems.replace(/(^|; )arguments:/g, "$1the value:").replaceAll("a parameter of this tool", "a field"),
  };
}

/** The whole text, its one fenced block, or all from its first bracket to its last. */
function findJson(text: string): Json | undefined {
  const whole = tryParseJson(text);
  if (whole !== undefined) return whole;
  const blocks = text.split(/^[ \t]*```\w*[ \t]*$/m);
  const [start, end] = [text.search(/[[{]/), Math.max(text.lastIndexOf("]"), text.lastIndexOf("}"))];
  const inner = blocks.length === 3 ? blocks[1] : start >= 0 ? text.slice(start, end + 1) : undefined;
  try {
    return inner?.trim() ? parseJson(inner) : undefined;
  } catch {
    return undefined;
  }
}
