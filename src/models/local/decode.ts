import { randomInt } from "node:crypto";
import { CANDIDATES, type Candidates, chooseToken } from "./choose-token.js";
import { type DraftToken, draftTokens, forcedTokens } from "./draft-tokens.js";
import type { Sources } from "./drafts.js";
import type { Engine } from "./engine.js";
import type { Sequence, TokenInput } from "./llama-api.js";
import { keepOnly } from "./read-prompt.js";
import type { ReplyGrammar } from "./reply-grammar.js";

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
    for (const token of forcedTokens(engine, grammar?.ahead).slice(0, room)) {
      if (!grammar?.allows(token)) break;
      grammar.accept(token);
      unread.push(token);
      room--;
      yield { token };
    }
    if (grammar?.ahead?.isFinished()) return true;
    if (room === 0) break;

    const draft = guess(decoding, unread.length).slice(0, room - 1);
    const draftStart = sequence.nextTokenIndex + unread.length;
    for (const [at, candidates] of (await evaluate(decoding, unread, draft)).entries()) {
      // Neither a token nor its probability may depend on whether a draft happened to reach it.
      const [next] = at > 0 ? forcedTokens(engine, grammar?.ahead) : [];
      const forced = next !== undefined && grammar?.allows(next) ? next : undefined;
      if (forced === undefined && at > 0 && candidates.size === 0) {
        await keepOnly(sequence, draftStart + at - 1);
        break;
      }
      const chosen = forced ?? chooseToken(candidates, (token) => grammar?.allows(token) ?? true, temperature);
      const token = chosen ?? (await sampleFromAll(decoding, draftStart + at));
      if (token === undefined || engine.model.isEogToken(token)) return true;
      grammar?.accept(token);
      unread = [token];
      room--;
      yield forced === undefined ? { token, candidates } : { token };
      if (token === draft[at]?.token && chosen !== undefined) continue;
      await keepOnly(sequence, draftStart + at);
      break;
    }
  }
  return grammar?.ahead?.isFinished() ?? false;
}

function guess({ engine, sequence, grammar, sources }: Decoding, before: number): DraftToken[] {
  // A model with recurrent state cannot take back a wrong guess cheaply.
  if (!grammar?.ahead || sequence.needsCheckpoints) return [];
  return draftTokens(engine, sources, grammar.text, grammar.ahead, before);
}

/** The candidates after the last of `known`, and after each token of `draft` that comes before a choice. */
async function evaluate(decoding: Decoding, known: number[], draft: DraftToken[]): Promise<Candidates[]> {
  const { engine, sequence, index, signal } = decoding;
  const first = known.length - 1;
  const input = [...known.map((token, at) => ({ token, isBeforeChoice: at === first })), ...draft].map(
    ({ token, isBeforeChoice }): TokenInput => (isBeforeChoice ? [token, WITH_CANDIDATES] : token),
  );
  const step = (): ReturnType<Sequence["controlledEvaluate"]> =>
    sequence.controlledEvaluate(input, { evaluationPriority: index });
  const outputs = await engine.rounds.run(step, signal, input.length > 1);
  return input.slice(first).map((_, at) => outputs[first + at]?.next.probabilities ?? new Map());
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
