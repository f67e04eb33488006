import {
  abortable,
  deadline,
  errorMessage,
  formatCount,
  type Json,
  stringifyJson,
  truncate,
  tryParseJson,
} from "../base/index.js";
import { type ImagePart, isToolOutput, type Tool } from "../tools/index.js";
import type { Execution, PendingCall } from "./records.js";

export interface RunOptions {
  timeoutMs: number;
  maxResultChars: number;
  context: unknown;
  signal: AbortSignal | undefined;
}

/** Vendors refuse an image over about 5 MB. */
const LARGEST_IMAGE_BASE64 = 5 * 1024 * 1024;

/** Runs a tool. Whatever it does (throw, hang, return a cycle) becomes a result; only the caller's abort throws. */
export async function runTool(tool: Tool, call: PendingCall, input: unknown, options: RunOptions): Promise<Execution> {
  const started = performance.now();
  let outcome: Outcome;
  try {
    outcome = toOutcome(await withDeadline(tool, call, input, options), options.maxResultChars);
  } catch (error) {
    options.signal?.throwIfAborted();
    // A specific type, such as RangeError, tells the model something.
    const type = error instanceof Error && !/^(Haft)?Error$/.test(error.name) ? `${error.name}: ` : "";
    const text = type + errorMessage(error) || "the tool failed";
    outcome = { ok: false, error: truncate(text, options.maxResultChars) };
  }
  return { ...call, status: "ran", ...outcome, duration_s: Math.round(performance.now() - started) / 1000 };
}

type Outcome = Pick<Execution, "ok" | "result" | "error" | "images" | "truncated">;

async function withDeadline(tool: Tool, call: PendingCall, input: unknown, options: RunOptions): Promise<unknown> {
  const timeoutMs = tool.timeoutMs ?? options.timeoutMs;
  const late = (): Error => new DOMException(`the tool did not finish within ${timeoutMs / 1000} s`, "TimeoutError");
  const { signal, clear } = deadline(timeoutMs, options.signal, late);
  try {
    const result = tool.execute?.(input, { signal, callId: call.id, context: options.context });
    // The tool may ignore its signal, so the wait ends without it.
    return await abortable(Promise.resolve(result), signal);
  } finally {
    clear();
  }
}

function toOutcome(value: unknown, maxChars: number): Outcome {
  if (!isToolOutput(value)) return { ok: true, ...capped(toJson(value), maxChars) };
  const images = value.content.filter(
    (part): part is ImagePart => part.type === "image" && part.data.length <= LARGEST_IMAGE_BASE64,
  );
  const texts = value.content.flatMap((part) =>
    part.type === "text" ? part.text : images.includes(part) ? [] : "[an image over 5 MB was left out]",
  );
  const { result, ...cut } = capped(texts.join("\n"), maxChars);
  const said = value.is_error ? { ok: false, error: String(result) } : { ok: true, result };
  return { ...said, ...cut, ...(images.length > 0 && { images }) };
}

/** Plain data, as the model will see it. JSON alone would turn a Map or a Set into `{}`. */
function toJson(value: unknown): Json {
  if (typeof value === "string") return value;
  const text = stringifyJson(value, undefined, (item) => {
    if (item instanceof Map) return Object.fromEntries(item);
    if (item instanceof Error) return `${item.name}: ${item.message}`;
    return item instanceof Set ? [...item] : item;
  });
  const parsed = tryParseJson(text);
  return parsed === undefined ? text : parsed;
}

function capped(result: Json, maxChars: number): Pick<Outcome, "result" | "truncated"> {
  const text = typeof result === "string" ? result : stringifyJson(result);
  if (text.length <= maxChars) return { result };
  const note = `[cut: this is the first ${formatCount(maxChars)} of ${formatCount(text.length)} characters]`;
  return { result: `${truncate(text, maxChars)} ${note}`, truncated: true };
}
