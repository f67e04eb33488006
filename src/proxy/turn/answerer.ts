import type { Profile } from "../../advisor/index.js";
import { BoundedCache, HaftError, type JsonObject, stringifyJson } from "../../base/index.js";
import { type Aid, type Choice, estimatePromptTokens, planTurn, promptMessages } from "../../loop/index.js";
import { canForward, type Message, type Model, type ModelRequest } from "../../models/index.js";
import { compileValueGrammar, mustCall, NO_CALLS } from "../../protocols/index.js";
import { type AnswerEvent, type Ask, type Delta, newId, type Reply } from "./ask.js";
import { type AttemptOptions, attempt } from "./attempts.js";
import { hasImages, tidy, withInstruction, withoutBilling, withoutImages } from "./conversation.js";
import { Lessons } from "./lessons.js";
import { Meter } from "./meter.js";
import { Narrator } from "./narrator.js";
import { type AnswerOptions, checkOptions } from "./options.js";
import { outcomeOf, reasoningOf, withheldIn } from "./outcome.js";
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

const DEFAULT_RETRIES = 2;
const MOST_MODELS = 256;

/** Answers clients through Haft's turn. It never runs a client's tool. */
export class Answerer {
  readonly #options: AnswerOptions;
  readonly #vetted = new WeakMap<Toolset, VettedTools>();
  readonly #lessons = new BoundedCache<Lessons>(MOST_MODELS);
  readonly #memory = new ReasoningMemory();

  constructor(options: AnswerOptions) {
    checkOptions(options);
    this.#options = options;
  }

  async *answer(ask: Ask, context: AnswerContext): AsyncGenerator<AnswerEvent, void> {
    checkAsk(ask);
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
    const lessons = this.#lessonsOf(upstream.model);
    const narrator = new Narrator(lessons, mustCall(ask) || ask.answerSchema !== undefined);
    const meter = new Meter(upstream.model);
    const events = attempt({ ...options, model: meter.model });
    const choices: Choice[] = [];
    try {
      let next = await events.next();
      for (; !next.done; next = await events.next()) {
        const event = next.value;
        if (event.type === "warning") warnings.push(event.message);
        if (event.type === "plan") choices.push(event.choice);
        if (event.type === "step_start") meter.startStep();
        const delta = narrator.hear(event);
        if (delta) yield delta;
      }
      const attempts = next.value;
      lessons.learn(choices, options.tools);
      const outcome = outcomeOf(attempts, ask);
      const rest = narrator.finish(outcome.text);
      if (rest) yield rest;
      // Servers number their calls from 0 in each reply, and clients need ids that never come again.
      const calls = attempts.calls.map(({ id, name, arguments_json }) => {
        return { id: newId(context.callIdPrefix), upstream_id: id, name, arguments_json };
      });
      this.#memory.keep(attempts.caller, new Map(calls.map(({ id, upstream_id }) => [upstream_id, id])));
      return {
        ...outcome,
        reasoning: reasoningOf(attempts),
        calls,
        usage: meter.usage(attempts, () => roughTokens(ask)),
        attempts: attempts.steps.length,
        warnings: [...new Set([...warnings, ...withheldIn(attempts), ...outcome.warnings])],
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
    const keepsBlocks = isNative && canForward(model) && model.api === "anthropic";
    // Ollama, llama.cpp and vLLM speak Anthropic's API too.
    if (!(keepsBlocks && /claude/i.test(model.id))) given = withoutBilling(given);
    const messages = this.#memory.restore(tidy(given, keepsBlocks));

    const lessons = this.#lessonsOf(model);
    // No API has a field for a call's confidence, and the probabilities would be most of the upstream's reply.
    const off: Aid[] = [...without, "confidence"];
    // An answer's schema leaves no way to write a call, and some protocols' grammars none to write JSON that is not one.
    const constraint = answerSchema && tools.length === 0 && (await answerConstraint(model, answerSchema, signal));
    if ((answerSchema && !mustCall(ask)) || lessons.unconstrained.has(tools)) off.push("grammar");
    const sampling = {
      ...ask.sampling,
      maxTokens: replyTokens(ask, await model.contextWindow({ signal })),
      ...constraint,
      // Clients retry on their own, and must hear of a rate limit at once.
      retries: 0,
    };
    const how =
      tools.length === 0
        ? { format: "json_schema_openai", protocol: NO_CALLS, strict: true }
        : { format, protocol, profile, ...lessons.fallback };
    const options: AttemptOptions = {
      ...{ model, tools, messages, toolChoice, parallelCalls, thinking, sampling, answerSchema, signal },
      ...{ ...how, undeclared, retriever, retries, maxTools: searchOver ?? Number.POSITIVE_INFINITY },
      without: off,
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

  #lessonsOf({ id }: Model): Lessons {
    const lessons = this.#lessons.get(id) ?? new Lessons(id);
    this.#lessons.set(id, lessons, 1);
    return lessons;
  }
}

/** Refuses a request that no reply could satisfy. */
function checkAsk(ask: Ask): void {
  const { messages, toolChoice, toolset } = ask;
  if (messages.every(({ role }) => role === "system"))
    throw new HaftError("invalid_input", "the request has no message to answer", { hint: "Send a user's message." });
  if (!mustCall(ask) || toolset.hosted.length === 0) return;
  if (toolset.tools.some(({ name }) => typeof toolChoice !== "object" || name === toolChoice.name)) return;
  // Words in its place would pass for the results of a search that was never made.
  const message = `the tool choice demands a tool that only its vendor's models can use: ${toolset.hosted.join(", ")}`;
  throw new HaftError("invalid_input", message, { hint: "Switch that tool off in the client." });
}

/** Holds an answer to its schema as it is written, in whichever way the model takes. */
async function answerConstraint(
  model: Model,
  schema: JsonObject,
  signal: AbortSignal | undefined,
): Promise<Pick<ModelRequest, "jsonSchema" | "grammar">> {
  if (await model.supports("json_schema", { signal })) return { jsonSchema: schema };
  return (await model.supports("grammar", { signal })) ? { grammar: compileValueGrammar(schema) } : {};
}
