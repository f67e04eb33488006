import { randomInt } from "node:crypto";
import { CANDIDATES, type Candidates, chooseToken } from "./choose-token.js";
import type { Sources } from "./drafts.js";
import type { Engine } from "./engine.js";
import type { Sequence, TokenInput } from "./llama-api.js";
import { BLOCK, keepOnly } from "./read-prompt.js";
import type { ReplyGrammar } from "./reply-grammar.js";

const CHARACTERS_A_TOKEN = 6;

const WITH_CANDIDATES = {
  generateNext: { probabilities: true, options: { temperature: 1, topK: CANDIDATES, topP: 1 } },
} as const;

export interface Decoding {
  engine: Engine;
  sequence: Sequence;
  /** Its place in its context. */
  index: number;
  /** The prompt's tokens that the sequence does not hold yet. There is at least one. */
  unread: readonly number[];
  sources: Sources;
  grammar: ReplyGrammar | undefined;
  temperature: number;
  /** The most tokens to write. */
  room: number;
  signal: AbortSignal;
}

export interface Written {
  token: number;
  /** Left out if the grammar forced the token. */
  candidates?: Candidates;
}

/**
 * The reply's tokens. It returns whether the reply came to its own end.
 * Under a grammar one step evaluates the last token, the text that is forced after it, and a guess at what follows.
 */
export async function* decode(decoding: Decoding): AsyncGenerator<Written, boolean> {
  const { engine, sequence, grammar, temperature } = decoding;
  let unread = [...decoding.unread];
  let room = decoding.room;
  while (room > 0) {
    for (const token of forcedTokens(decoding).slice(0, room)) {
      if (!grammar?.allows(token)) break;
      grammar.accept(token);
      unread.push(token);
      room--;
      yield { token };
    }
    if (grammar?.ahead?.isFinished()) return true;
    if (room === 0) break;

    const draft = draftTokens(decoding, unread.length).slice(0, room - 1);
    const draftStart = sequence.nextTokenIndex + unread.length;
    for (const [at, candidates] of (await evaluate(decoding, unread, draft)).entries()) {
      const chosen = chooseToken(candidates, (token) => grammar?.allows(token) ?? true, temperature);
      const token = chosen ?? (await sampleFromAll(decoding, draftStart + at));
      if (token === undefined || engine.model.isEogToken(token)) return true;
      // Its probability must not depend on whether a draft happened to reach it.
      const isForced = at > 0 && forcedTokens(decoding)[0] === token;
      grammar?.accept(token);
      unread = [token];
      room--;
      yield isForced ? { token } : { token, candidates };
      if (token === draft[at] && chosen !== undefined) continue;
      await keepOnly(sequence, draftStart + at);
      break;
    }
  }
  return grammar?.ahead?.isFinished() ?? false;
}

function forcedTokens({ engine, grammar }: Decoding): number[] {
  const text = grammar?.ahead?.forced();
  if (!text) return [];
  const tokens = engine.model.tokenize(text, false, "trimLeadingSpace");
  // The last token may belong with what follows it, so the model writes that one.
  return grammar?.ahead?.after(text)?.isFinished() ? tokens : tokens.slice(0, -1);
}

/** Enough to fill the step's last block, and more blocks while the guess is sure. */
function draftTokens({ engine, sequence, grammar, sources }: Decoding, before: number): number[] {
  // A model with recurrent state cannot take back a wrong guess cheaply.
  if (!grammar?.ahead || sequence.needsCheckpoints) return [];
  const { text, sure } = engine.drafts.guess(sources, grammar.text, grammar.ahead, BLOCK * CHARACTERS_A_TOKEN);
  const tokenize = (part: string): number[] => engine.model.tokenize(part, false, "trimLeadingSpace");
  const tokens = tokenize(text);
  if (before === 1 && tokens.length === 0) return [];
  const count = Math.ceil((before + tokenize(text.slice(0, sure)).length) / BLOCK) * BLOCK - before;
  return Array.from({ length: count }, (_, at) => tokens[at] ?? 0);
}

/** The candidates after the last of `known`, and after each token of `draft`. */
async function evaluate(decoding: Decoding, known: number[], draft: number[]): Promise<Candidates[]> {
  const { engine, sequence, index, signal } = decoding;
  const first = known.length - 1;
  const input = [...known, ...draft].map((token, at): TokenInput => (at < first ? token : [token, WITH_CANDIDATES]));
  const step = (): ReturnType<Sequence["controlledEvaluate"]> =>
    sequence.controlledEvaluate(input, { evaluationPriority: index });
  const outputs = await engine.rounds.run(step, signal, input.length > 1);
  return outputs.slice(first).map((output) => output?.next.probabilities ?? new Map());
}

/** The grammar refuses every likely token after the first `count`, so llama.cpp searches the whole vocabulary. */
async function sampleFromAll(decoding: Decoding, count: number): Promise<number | undefined> {
  const { engine, sequence, index, grammar, temperature, signal } = decoding;
  const last = sequence.contextTokens.slice(count - 1, count);
  await keepOnly(sequence, count - 1);
  const step = async (): Promise<number | undefined> => {
    const options = { temperature, seed: randomInt(2 ** 31), evaluationPriority: index, yieldEogToken: true } as const;
    for await (const token of sequence.evaluate(last, { ...options, grammarEvaluationState: grammar?.state.clone() }))
      return token;
    return undefined;
  };
  return engine.rounds.run(step, signal);
}
