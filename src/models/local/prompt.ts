import { randomUUID } from "node:crypto";
import { errorMessage, escapeRegExp, HaftError } from "../../base/index.js";
import { type Message, textOf, toMessage } from "../message.js";
import type { ModelRequest } from "../model.js";
import type { Tokenizer } from "./llama-api.js";
import { sharedLength } from "./sequence-pool.js";

export interface Template {
  render(variables: Record<string, unknown>): string;
}

export interface Prompt {
  /** Everything that is evaluated before the first token is sampled, the prefill included. */
  tokens: number[];
  /** What the reply starts with: the prefill, or a `<think>` that the template opened for the model. */
  opening: string;
  openingTokens: number[];
}

interface Turn {
  role: string;
  content: string;
}

const OPEN_THOUGHT = /<think>\s*$/;

/** Turns requests into tokens with the model's own chat template. Only the template can write a control token. */
export class PromptWriter {
  readonly #tokenizer: Tokenizer;
  readonly #template: Template;
  readonly #controlText: RegExp;
  /** Set on both sides of any control token's text in a message, to find it again in what the template wrote. */
  readonly #fence = randomUUID();
  readonly #showsSystem: boolean;

  constructor(tokenizer: Tokenizer, template: Template) {
    this.#tokenizer = tokenizer;
    this.#template = template;
    const texts = [...tokenizer.iterateAllTokens()].flatMap((token) => {
      const { control, unknown } = tokenizer.getTokenAttributes(token);
      return ((control || unknown) && tokenizer.detokenize([token], true)) || [];
    });
    this.#controlText = new RegExp(texts.map(escapeRegExp).join("|") || "(?!)", "g");
    this.#showsSystem = this.#probeSystem();
  }

  write({ messages, thinking: asked, grammar, prefill = "" }: ModelRequest): Prompt {
    // A prefill leaves no place for a thought, and a grammar has one only if the caller says so.
    const dictated = prefill !== "" || (grammar !== undefined && asked !== true);
    const thinking = asked ?? (dictated ? false : undefined);
    const turns = toTurns(messages, this.#showsSystem).map(({ role, content }) => ({
      role,
      content: content.replace(this.#controlText, `${this.#fence}$&${this.#fence}`),
    }));
    let text = this.#render(turns, thinking);
    if (OPEN_THOUGHT.test(text) && (thinking === false || dictated)) text += "\n</think>\n\n";
    const tokens = text
      .split(this.#fence)
      .flatMap((piece, index) =>
        this.#tokenizer.tokenize(piece, index % 2 === 0, index > 0 ? "trimLeadingSpace" : undefined),
      );
    const { bos, shouldPrependBosToken } = this.#tokenizer.tokens;
    if (shouldPrependBosToken && bos !== null && tokens[0] !== bos) tokens.unshift(bos);
    const opening = OPEN_THOUGHT.exec(text)?.[0] ?? prefill;
    const openingTokens = this.#tokenizer.tokenize(opening, false, "trimLeadingSpace");
    return { tokens: prefill === "" ? tokens : tokens.concat(openingTokens), openingTokens, opening };
  }

  /** How many of a request's `tokens` come before anything that the user said. */
  systemLength(request: ModelRequest, tokens: readonly number[]): number {
    const [first] = request.messages;
    if (first?.role !== "system") return 0;
    const other = this.write({ ...request, messages: [first, toMessage({ role: "user", content: "\u2063" })] });
    return sharedLength(other.tokens, tokens);
  }

  /** Some templates refuse a system message, and some drop it without a word. */
  #probeSystem(): boolean {
    const turns = [
      { role: "system", content: this.#fence },
      { role: "user", content: "Hello" },
    ];
    try {
      return this.#render(turns, undefined).includes(this.#fence);
    } catch {
      return false;
    }
  }

  #render(messages: Turn[], thinking: boolean | undefined): string {
    const { bosString, eosString } = this.#tokenizer.tokens;
    try {
      return this.#template.render({
        messages,
        add_generation_prompt: true,
        bos_token: bosString ?? "",
        eos_token: eosString ?? "",
        ...(thinking !== undefined && { enable_thinking: thinking }),
      });
    } catch (cause) {
      throw new HaftError("invalid_input", `the model's chat template refused the messages: ${errorMessage(cause)}`, {
        hint: "Start with a user's message, after any system message.",
        cause,
      });
    }
  }
}

/** Neighbours of one role are joined, as many templates insist that roles alternate. Earlier reasoning is left out. */
function toTurns(messages: readonly Message[], showsSystem: boolean): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "tool" || (message.role === "system" && !showsSystem) ? "user" : message.role;
    const last = turns.at(-1);
    if (last?.role === role) last.content += `\n\n${textOf(message.content)}`;
    else turns.push({ role, content: textOf(message.content) });
  }
  return turns;
}
