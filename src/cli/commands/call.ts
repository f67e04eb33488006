import { findProfile } from "../../advisor/node.js";
import { stringifyJson, unknownIdError } from "../../base/index.js";
import { STRICTNESSES } from "../../guard/index.js";
import { findLock } from "../../guard/node.js";
import {
  AIDS,
  type Aid,
  type CallOptions,
  type CallResult,
  type Execution,
  type StopReason,
} from "../../loop/index.js";
import type { Model } from "../../models/index.js";
import { closeTools } from "../../sources/node.js";
import { checkWritable, writeFileAtomic } from "../../system/node.js";
import { traceStream } from "../../telemetry/index.js";
import type { Tool } from "../../tools/index.js";
import { type TracedRun, traceOfRun } from "../../traces/index.js";
import { approvalPrompt } from "../ask-approval.js";
import { defineCommand, EXIT, exitCodeFor, type Flag, type FlagValues } from "../command.js";
import { containTools } from "../contain-tools.js";
import type { Io } from "../io.js";
import { modelFlags, openModel } from "../model-flags.js";
import { CallPrinter } from "../output/call-progress.js";
import { ruleFlag, undeclaredFlag } from "../parse-flags.js";
import { telemetryFlags, telemetryFrom } from "../telemetry-flags.js";
import { fromFlag, openTools, toolsArgument } from "../tools-input.js";

const callFlags = {
  request: { type: "string", required: true, help: "What the user asks" },
  execute: { type: "boolean", help: "Run the tools of a TypeScript or Python file, or of MCP servers" },
  system: { type: "string", help: "Your own instructions, added to the system message" },
  ...modelFlags,
  format: { type: "string", value: "ID", help: "How the tools are shown, or auto to ask the advisor" },
  protocol: { type: "string", value: "ID", help: "How calls are written, or native" },
  noPromptCache: { type: "boolean", help: "Keep no evaluated system prompt of the embedded model on disk" },
  noProfile: { type: "boolean", help: "Ignore what `ab-test --save` stored for this model" },
  without: { type: "list", commas: true, value: "AID,...", help: `Switch off any of: ${AIDS.join(", ")}; or all` },
  strict: { type: "boolean", help: "Read only the asked protocol, and repair nothing" },
  rule: ruleFlag,
  undeclared: undeclaredFlag,
  maxSteps: { type: "integer", min: 1, default: 8, help: "The most model requests" },
  retries: { type: "integer", min: 0, default: 2, help: "Corrections in a row after invalid calls" },
  maxTokens: { type: "integer", min: 1, default: 1024, help: "The most tokens in a reply" },
  temperature: { type: "number", min: 0, default: 0, help: "The sampling temperature" },
  maxTools: { type: "integer", min: 1, default: 32, help: "Search a longer list, and show the best matches" },
  sequential: { type: "boolean", help: "Run a reply's calls one after another" },
  allowRepeats: { type: "boolean", help: "Run a call again that has just succeeded" },
  toolTimeout: { type: "number", min: 0.001, default: 60, value: "SECONDS", help: "The deadline for each tool" },
  maxResultChars: { type: "integer", min: 1, help: "Cut a longer result (default: 50,000, less in a small window)" },
  confirm: { type: "list", commas: true, value: "NAME,...", help: "Ask before running these tools too, or all" },
  yes: { type: "boolean", short: "y", help: "Approve every call without asking" },
  guard: { type: "string", choices: STRICTNESSES, help: "Strip hidden instructions from the tools first" },
  trace: { type: "string", value: "PATH", help: "Write the calls and their results to a file that `eval` reads" },
  ...telemetryFlags,
  from: fromFlag,
} as const satisfies Record<string, Flag>;

export const command = defineCommand({
  details:
    "With no endpoint, a small model runs on this machine, and is fetched on first use.\nWithout --execute it is a dry run: the model's call is checked and shown, and nothing runs.",
  examples: [
    'haft call examples/weather.ts --request "What is the weather in Oslo?" --execute',
    'haft call tools.json --request "Book a room for 4" --base-url http://localhost:8000/v1 --model Qwen/Qwen3-8B',
  ],
  args: { tools: toolsArgument },
  flags: callFlags,
  async run({ args, flags, io }) {
    if (flags.trace) await checkWritable(flags.trace);
    const telemetry = await telemetryFrom(flags, io);
    const model = await openModel(flags, io, { storePrompts: !flags.noPromptCache });
    const loaded = await openTools(args.tools, flags, io, { execute: flags.execute });
    const release = containTools(io);
    const printer = flags.json ? undefined : new CallPrinter(io);
    const soFar: Execution[][] = [];
    const saveTrace = async (run: TracedRun): Promise<void> => {
      if (flags.trace) await writeFileAtomic(flags.trace, `${stringifyJson(traceOfRun(run), 2)}\n`);
    };
    try {
      if (flags.execute && !loaded.some((tool) => tool.execute))
        io.warn(`${args.tools} only describes its tools, so this is a dry run`);
      for await (const event of traceStream(await callOptions(flags, model, loaded, io), telemetry)) {
        if (event.type === "step_start") soFar.push([]);
        if (event.type === "tool_result") soFar.at(-1)?.push(event.execution);
        if (printer) printer.print(event);
        else if (event.type === "warning") io.warn(event.message);
        if (event.type !== "done") continue;
        await saveTrace(event.result);
        return { json: event.result, text: "", exitCode: conclude(event.result, io) };
      }
      throw new Error("the run ended without a result");
    } catch (error) {
      // Tools have run, so there must be a record of them even after Ctrl-C.
      const steps = soFar.map((executed) => ({ executed }));
      const unfinished = { final_text: "", stopped: "interrupted", prompt_tokens: 0, completion_tokens: 0 };
      if (soFar.length > 0) await saveTrace({ model: model.id, request: flags.request, steps, ...unfinished });
      throw error;
    } finally {
      await telemetry?.flush();
      await closeTools(loaded);
      release();
    }
  },
});

async function callOptions(
  flags: FlagValues<typeof callFlags>,
  model: Model,
  tools: readonly Tool[],
  io: Io,
): Promise<CallOptions> {
  const { request, execute, format, protocol, rule, undeclared, guard, maxSteps, retries, maxTokens } = flags;
  const { temperature, maxTools, sequential, allowRepeats, maxResultChars } = flags;
  const usesProfile = !flags.noProfile && format === undefined && protocol === undefined;
  return {
    ...{ model, request, execute, format, protocol, rule, undeclared, guard, maxSteps, retries, maxTokens },
    ...{ temperature, maxTools, sequential, allowRepeats, maxResultChars },
    tools: withConfirmation(tools, flags.confirm ?? []),
    messages: flags.system ? [{ role: "system", content: flags.system }] : [],
    profile: usesProfile ? (await findProfile(model.id))?.profile : undefined,
    without: flags.without?.includes("all") ? AIDS : (flags.without as Aid[] | undefined),
    // A dry run shows what would be called, and an answer would take longer than that.
    answer: execute,
    lock: await findLock(),
    strict: flags.strict || undefined,
    toolTimeoutMs: flags.toolTimeout * 1000,
    approve: flags.yes ? () => true : approvalPrompt(io),
    // Without a trace to save, Ctrl-C need not wait for anything.
    signal: (flags.trace ?? flags.otelFile ?? flags.otelEndpoint) ? io.interruption() : undefined,
  };
}

function withConfirmation(tools: readonly Tool[], names: readonly string[]): Tool[] {
  const known = tools.map((tool) => tool.name);
  const unknown = names.find((name) => name !== "all" && !known.includes(name));
  if (unknown !== undefined)
    throw unknownIdError("tool", unknown, known, { listing: "`haft convert` lists the tools." });
  return tools.map((tool) =>
    names.includes("all") || names.includes(tool.name) ? { ...tool, needsApproval: true } : tool,
  );
}

const FAILURES: Partial<Record<StopReason, string>> = {
  cut_off:
    "the reply was cut off before its end, so it is not an answer. Raise --max-tokens, or --context if the window is full.",
  refused: "the endpoint stopped the reply. Reword the request, or check the endpoint's filters.",
  invalid_call:
    "the model's calls were still invalid after the corrections. Raise --retries, or try another --format or model.",
  needs_approval: "a call needs approval, and there was no input to answer with. Run it in a terminal, or pass --yes.",
};

/** Says what went wrong, if anything did, and gives the exit code. */
function conclude({ stopped, pending, error, error_code }: CallResult, io: Io): number {
  if (error_code) {
    io.note(`error: ${error}`);
    return exitCodeFor(error_code);
  }
  if (stopped === "max_steps")
    io.warn("the model was still calling tools at the last step. Raise --max-steps to let it finish.");
  if (stopped === "dry_run" && pending.length === 0) io.warn("the model made no valid call");
  if (!FAILURES[stopped]) return EXIT.ok;
  io.note(`error: ${FAILURES[stopped]}`);
  return EXIT.checkFailed;
}
