import { setTimeout } from "node:timers/promises";
import { formatCount, HaftError, plural } from "../../base/index.js";
import { textOf } from "../message.js";
import type { ModelEvent, ModelReply, ModelRequest, TokenLogprob } from "../model.js";
import { decode, type Written } from "./decode.js";
import { type Engine, QUESTION_WINDOW } from "./engine.js";
import type { Sequence } from "./llama-api.js";
import type { Prompt } from "./prompt.js";
import { readPrompt } from "./read-prompt.js";
import { ReplyGrammar } from "./reply-grammar.js";
import { ReplyText } from "./reply-text.js";

/** Drafts copy from this much of the prompt's end. */
const COPIED_CHARACTERS = 16_000;

type Request = ModelRequest & { signal: AbortSignal };

export async function* generate(engine: Engine, request: Request): AsyncGenerator<ModelEvent> {
  const { signal, temperature = 0 } = request;
  const prompt = engine.prompts.write(request);
  const room = Math.min(roomForReply(engine, prompt), request.maxTokens ?? engine.window);
  const grammar =
    request.grammar === undefined ? undefined : await ReplyGrammar.start(engine, request.grammar, prompt.openingTokens);
  const texts = request.messages.map(({ content }) => textOf(content).slice(-COPIED_CHARACTERS));
  const sources = { prompt: texts.join("\n").slice(-COPIED_CHARACTERS), request: texts.at(-1) ?? "" };
  const isQuestion = room === 1 && prompt.tokens.length < QUESTION_WINDOW - 1;
  const { sequences, pool, store } = engine.lanes[isQuestion ? "questions" : "main"];
  const { index, release } = await pool.acquire(prompt.tokens, signal);
  const sequence = sequences[index] as Sequence;
  const text = new ReplyText(engine.model, prompt.openingTokens, request.stop);
  const logprobs: TokenLogprob[] | undefined = request.logprobs === undefined ? undefined : [];
  const usage = { prompt_tokens: prompt.tokens.length, completion_tokens: 0, cached_tokens: 0 };
  let content = prompt.opening;
  let ended = false;
  try {
    if (content) yield { type: "text", text: content };
    // The other lane gives its threads back on a timer. Until then, a step would get only half of them.
    await setTimeout(1);
    usage.cached_tokens = await readPrompt(engine, { sequence, index, store }, prompt.tokens, request);
    const unread = prompt.tokens.slice(sequence.nextTokenIndex);
    const tokens = decode({ engine, sequence, index, unread, sources, grammar, temperature, room, signal });
    while (!text.stopped) {
      const next = await tokens.next();
      if (next.done) {
        ended = next.value;
        break;
      }
      usage.completion_tokens++;
      logprobs?.push(toLogprob(engine, next.value, request.logprobs ?? 0));
      const piece = text.push(next.value.token);
      content += piece;
      if (piece) yield { type: "text", text: piece };
    }
  } finally {
    const giveBack = (): void => release(sequence.contextTokens);
    // An aborted step may still be running, and the caller need not wait for it.
    if (signal.aborted) void engine.rounds.settled().then(giveBack);
    else giveBack();
  }
  // Servers count the token that ends a reply.
  if (ended && usage.completion_tokens < room) usage.completion_tokens++;
  if (grammar) engine.drafts.remember(grammar.text);
  const rest = text.end();
  if (rest) yield { type: "text", text: rest };
  const reply: ModelReply = {
    content: content + rest ? [{ type: "text", text: content + rest }] : [],
    finish_reason: ended || text.stopped ? "stop" : "length",
    usage,
    ...(logprobs && { logprobs }),
  };
  yield { type: "done", reply };
}

/** Staying inside the window matters: past it, the runtime would silently drop the start of the prompt. */
function roomForReply({ window, model }: Engine, { tokens }: Prompt): number {
  if (tokens.length < window) return window - tokens.length;
  const raise =
    tokens.length < model.trainContextSize ? "raise the window with --context" : "use a model with a larger window";
  throw new HaftError(
    "context_exceeded",
    `the prompt has ${plural(tokens.length, "token")}, which leaves no room in the window of ${formatCount(window)}`,
    {
      hint: `Send fewer tools or less text, or ${raise}.`,
      details: { prompt_tokens: tokens.length, context_window: window },
    },
  );
}

/** A forced token counts as certain, and one beyond the candidates as no likelier than the last of them. */
function toLogprob(
  { model }: Engine,
  { token, candidates = new Map([[token, 1]]) }: Written,
  count: number,
): TokenLogprob {
  const entry = (id: number): { token: string; logprob: number } => ({
    token: model.detokenize([id], true),
    logprob: Math.log(Math.max(candidates.get(id) ?? Math.min(...candidates.values()), Number.MIN_VALUE)),
  });
  return { ...entry(token), top: [...candidates.keys()].slice(0, count).map(entry) };
}
