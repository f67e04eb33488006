import type { Profile } from "../../advisor/index.js";
import { HaftError, stringifyJson } from "../../base/index.js";
import { type CallOptions, type Choice, estimatePromptTokens, planTurn, promptMessages } from "../../loop/index.js";
import { canForward, type Message, type Model } from "../../models/index.js";
import { NO_CALLS } from "../../protocols/index.js";
import { type AnswerEvent, type Ask, type Delta, newId, type Reply } from "./ask.js";
import { type AttemptOptions, attempt } from "./attempts.js";
import { hasImages, tidy, withInstruction, withoutImages } from "./conversation.js";
import { type Habits, Narrator } from "./narrator.js";
import { type AnswerOptions, checkOptions } from "./options.js";
import { outcomeOf, reasoningOf, usageOf } from "./outcome.js";
import { ReasoningMemory } from "./reasoning-memory.js";
import { replyTokens, roughTokens } from "./sizes.js";
import { type Toolset, type VettedTools, vet } from "./toolset.js";

/** The model that answers a request, and what was measured on it. */
export interface Upstream {
  model: Model;
  profile?: Profile;
}

export interface AnswerContext {
  /** Not called when a recording answers. */
  upstream(): Upstream | Promise<Upstream>;
  signal?: AbortSignal;
  callIdPrefix: string;
}

interface Learnt extends Habits {
  /** The pair to use since the server's own parser failed on the one before. */
  fallback?: Pick<CallOptions, "format" | "protocol">;
}

const DEFAULT_RETRIES = 2;
const OPENS_ITS_REASONING = /deepseek-r1|qwq|thinking/i;
const MOST_MODELS = 256;

/** Answers clients through Haft's turn. It never runs a client's tool. */
export class Answerer {
  readonly #options: AnswerOptions;
  readonly #vetted = new WeakMap<Toolset, VettedTools>();
  readonly #learnt = new Map<string, Learnt>();
  readonly #memory = new ReasoningMemory();

  constructor(options: AnswerOptions) {
    checkOptions(options);
    this.#options = options;
  }

  async *answer(ask: Ask, context: AnswerContext): AsyncGenerator<AnswerEvent, void> {
    if (ask.messages.every(({ role }) => role === "system"))
      throw new HaftError("invalid_input", "the request has no message to answer", { hint: "Send a user's message." });
    const { recording } = this.#options;
    const recorded = recording?.replay?.(ask);
    if (recorded) {
      for (const type of ["reasoning", "text"] as const) if (recorded[type]) yield { type, text: recorded[type] };
      return yield { type: "done", reply: recorded };
    }
    const upstream = await context.upstream();
    const reply = yield* this.#live(ask, upstream, context);
    await recording?.keep?.(ask, reply, upstream.model.id);
    yield { type: "done", reply };
  }

  /** An estimate of the prompt that the model would be sent, with the tools as it would see them. */
  async countTokens(ask: Ask, upstream: Upstream, signal?: AbortSignal): Promise<number> {
    const { options, messages } = await this.#prepare(ask, upstream, signal);
    const plan = await planTurn(options);
    const tools = plan.choice.protocol_id === "native" ? options.tools : [];
    return estimatePromptTokens({ messages: promptMessages(plan, messages), tools });
  }

  async *#live(ask: Ask, upstream: Upstream, context: AnswerContext): AsyncGenerator<Delta, Reply> {
    const { options, warnings } = await this.#prepare(ask, upstream, context.signal);
    const learnt = this.#learntOf(upstream.model);
    const mustCall = ask.toolChoice !== "auto" && ask.toolChoice !== "none";
    const narrator = new Narrator(learnt, mustCall || ask.answerSchema !== undefined);
    const events = attempt(options);
    let choice: Choice | undefined;
    try {
      let next = await events.next();
      for (; !next.done; next = await events.next()) {
        const event = next.value;
        if (event.type === "warning") warnings.push(event.message);
        if (event.type === "plan") {
          const { format_id, protocol_id } = event.choice;
          if (choice?.format_id && format_id && choice.protocol_id !== protocol_id)
            learnt.fallback = { format: format_id, protocol: protocol_id };
          choice = event.choice;
        }
        const delta = narrator.hear(event);
        if (delta) yield delta;
      }
      const attempts = next.value;
      const outcome = outcomeOf(attempts, ask);
      const rest = narrator.finish(outcome.text);
      if (rest) yield rest;
      // Servers number their calls from 0 in each reply, and clients need ids that never come again.
      const calls = attempts.calls.map(({ name, arguments_json }) => {
        return { id: newId(context.callIdPrefix), name, arguments_json };
      });
      this.#memory.keep(attempts.caller, new Map(calls.map(({ id }, at) => [attempts.calls[at]?.id ?? id, id])));
      return {
        ...outcome,
        reasoning: reasoningOf(attempts),
        calls,
        usage: usageOf(attempts, roughTokens(ask)),
        attempts: attempts.steps.length,
        warnings: [...new Set([...warnings, ...outcome.warnings])],
      };
    } finally {
      await events.return(undefined as never);
    }
  }

  async #prepare(
    ask: Ask,
    { model, profile }: Upstream,
    signal: AbortSignal | undefined,
  ): Promise<{ options: AttemptOptions; messages: Message[]; warnings: string[] }> {
    const {
      format,
      protocol,
      without = [],
      undeclared,
      retriever,
      retries = DEFAULT_RETRIES,
      searchOver,
    } = this.#options;
    const { toolChoice, parallelCalls, thinking, answerSchema } = ask;
    const { tools, warnings: ofTools } = this.#vet(ask.toolset);
    const warnings = [...ask.warnings, ...ofTools];

    let given = ask.messages;
    if (hasImages(given) && !(await model.supports("images", { signal }))) {
      given = withoutImages(given);
      warnings.push(`${model.id} cannot see images, so they are left out`);
    }
    if (answerSchema) {
      const rule = `Give your final answer as JSON alone, fitting this schema: ${stringifyJson(answerSchema)}`;
      given = withInstruction(given, rule);
    }
    const isNative = (protocol ?? format ?? profile?.protocol ?? "native") === "native";
    const messages = this.#memory.restore(tidy(given, isNative && canForward(model) && model.api === "anthropic"));

    // A constraint on the reply would leave no way to write a call.
    const constrains = answerSchema && tools.length === 0 && (await model.supports("json_schema", { signal }));
    const sampling = {
      ...ask.sampling,
      maxTokens: replyTokens(ask, await model.contextWindow({ signal })),
      ...(constrains && { jsonSchema: answerSchema }),
      // Clients retry on their own, and must hear of a rate limit at once.
      retries: 0,
    };
    const how =
      tools.length === 0
        ? { format: "json_schema_openai", protocol: NO_CALLS, strict: true }
        : { format, protocol, profile, ...this.#learntOf(model).fallback };
    const options: AttemptOptions = {
      ...{ model, tools, messages, toolChoice, parallelCalls, thinking, sampling, answerSchema, signal },
      ...{ ...how, undeclared, retriever, retries, maxTools: searchOver ?? Number.POSITIVE_INFINITY },
      // No API has a field for a call's confidence, and the probabilities would be most of the upstream's reply.
      without: [...without, "confidence"],
      // The client's own system prompt says who the model is, and how to answer.
      ...{ persona: "bare", nullClause: false, briefAnswer: false },
    };
    return { options, messages, warnings };
  }

  #vet(toolset: Toolset): VettedTools {
    const vetted = this.#vetted.get(toolset) ?? vet(toolset, this.#options);
    this.#vetted.set(toolset, vetted);
    return vetted;
  }

  #learntOf({ id }: Model): Learnt {
    const learnt = this.#learnt.get(id) ?? { startsInReasoning: OPENS_ITS_REASONING.test(id) };
    if (this.#learnt.size > MOST_MODELS) this.#learnt.clear();
    this.#learnt.set(id, learnt);
    return learnt;
  }
}
