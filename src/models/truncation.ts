import { asObject, asText, formatCount, stringifyJson, sum } from "../base/index.js";
import type { Tool } from "../tools/index.js";
import type { Message, Part } from "./message.js";
import type { ModelRequest, Usage } from "./model.js";

export interface Truncation {
  /** What the server says that it read. */
  prompt_tokens: number;
  /** A low estimate of what was sent. */
  sent_tokens: number;
  /** The finding and the next step, on one line. */
  message: string;
}

/** Tokenizers split at least at words, groups of digits and runs of punctuation, and merge few characters of CJK. */
const PIECE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]{1,3}|[^\s\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;
/** No server's default window is smaller, so a shorter prompt was not cut, whatever the figures say. */
const SMALLEST_WINDOW = 2048;
/** How far under the low estimate a count must be, when nothing else points to a cut. */
const SHORTFALL = 0.75;
/** A cut prompt fills its window to within a few tokens. */
const WINDOW_SLACK = 8;
const SAMPLES = 16;
const SAMPLE_LENGTH = 256;
const PROMPTS_KEPT = 16;

/**
 * Notices from the usage figures that a server dropped part of the prompt without saying so, as Ollama does.
 * It errs towards silence: a small cut, in a window that is not known, can pass.
 */
export function detectTruncation(
  request: Pick<ModelRequest, "messages" | "tools">,
  usage: Usage | null,
  contextWindow?: number,
): Truncation | undefined {
  const read = usage?.prompt_tokens;
  if (!read) return undefined;
  const tools = request.tools ?? [];
  const fills = (window: number): boolean => read <= window && read >= window - WINDOW_SLACK;
  const fillsKnownWindow = contextWindow !== undefined && fills(contextWindow);
  const fillsUsualWindow = read >= SMALLEST_WINDOW / 2 && fills(2 ** Math.ceil(Math.log2(read)));
  const smallestWindow = Math.min(SMALLEST_WINDOW, contextWindow ?? SMALLEST_WINDOW);

  const sent = promptPieces(request.messages) + sum(tools.map(toolPieces));
  const farShort = sent > smallestWindow && read < sent * SHORTFALL;
  // A count that lands on a power of two is suspect already, so half of each schema is counted against it too.
  const withSchemas = (): number => sent + sum(tools.map((tool) => countPieces([stringifyJson(tool.inputSchema)]))) / 2;
  if (!(fillsKnownWindow || farShort || (fillsUsualWindow && withSchemas() > read))) return undefined;
  const count = (tokens: number): string => formatCount(tokens);
  const finding =
    sent > read
      ? `only ${count(read)} tokens of a prompt of about ${count(sent)} or more`
      : `${count(read)} tokens, which is its whole window`;
  const advice = "Give the model a larger window (for Ollama, set OLLAMA_CONTEXT_LENGTH), or send fewer tools.";
  return {
    prompt_tokens: read,
    sent_tokens: sent,
    message: `the server cut the prompt short: it read ${finding}. ${advice}`,
  };
}

/** Reasoning is left out, since chat templates drop it. */
function gatherTexts(parts: readonly Part[], texts: string[]): void {
  for (const part of parts) {
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "tool_call") texts.push(part.arguments_json);
    else if (part.type === "tool_result") gatherTexts(part.content, texts);
  }
}

const piecesOfTool = new WeakMap<Tool, number>();

/** Servers drop keywords that they do not know, and some rewrite the rest, so only names and descriptions count. */
function toolPieces(tool: Tool): number {
  let count = piecesOfTool.get(tool);
  if (count === undefined) {
    const fields = Object.entries(asObject(tool.inputSchema.properties));
    const lines = fields.map(([name, field]) => `${name}: type, ${asText(asObject(field).description)}`);
    count = countPieces([tool.name, tool.description, ...lines]);
    piecesOfTool.set(tool, count);
  }
  return count;
}

const piecesOfPrompt = new Map<string, number>();

/** The conversation is sampled as one text, so that many messages cost no more to count than one. */
function promptPieces(messages: readonly Message[]): number {
  const [system, rest]: [string[], string[]] = [[], []];
  for (const { role, content } of messages) gatherTexts(content, role === "system" ? system : rest);
  return systemPieces(system.join("\n")) + countPieces(rest);
}

/** A system prompt comes back with every request, so the counts of the last few are kept. */
function systemPieces(text: string): number {
  const count = piecesOfPrompt.get(text) ?? countPieces([text]);
  if (piecesOfPrompt.size > PROMPTS_KEPT) piecesOfPrompt.clear();
  piecesOfPrompt.set(text, count);
  return count;
}

/** Long texts are counted in evenly spaced samples, and never joined, as this runs after every request. */
function countPieces(texts: readonly string[]): number {
  const count = (part: string): number => part.match(PIECE)?.length ?? 0;
  const length = sum(texts.map((text) => text.length + 1)) - 1;
  if (length <= SAMPLES * SAMPLE_LENGTH) return count(texts.join("\n"));
  const starts = Array.from({ length: SAMPLES }, (_, index) => Math.floor((index * length) / SAMPLES));
  // A sample starts in the middle of a piece, which is not counted.
  const pieces = sum(starts.map((start) => Math.max(0, count(sampleOf(texts, start)) - 1)));
  return Math.round((pieces * length) / (SAMPLES * SAMPLE_LENGTH));
}

/** What the texts would have from `start` on, were they joined as lines. */
function sampleOf(texts: readonly string[], start: number): string {
  let sample = "";
  let skip = start;
  for (const text of texts) {
    if (skip <= text.length) sample += `${text.slice(skip, skip + SAMPLE_LENGTH)}\n`;
    if (sample.length >= SAMPLE_LENGTH) break;
    skip = Math.max(0, skip - text.length - 1);
  }
  return sample.slice(0, SAMPLE_LENGTH);
}
