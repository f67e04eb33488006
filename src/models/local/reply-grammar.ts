import { errorMessage, HaftError } from "../../base/index.js";
import type { Engine } from "./engine.js";
import { type Follower, followGrammar } from "./forced-text.js";
import type { GrammarState } from "./llama-api.js";
import { ReplyText } from "./reply-text.js";

/** Where a reply stands in its grammar. llama.cpp judges each token; the follower only looks ahead. */
export class ReplyGrammar {
  readonly state: GrammarState;
  /** The reply so far. */
  text = "";
  readonly #bindings: Engine["backend"]["llama"]["_bindings"];
  readonly #decoder: ReplyText;
  #follower: Follower | undefined;

  /** The grammar covers the whole reply, so it is first walked through the prefill. */
  static async start(engine: Engine, source: string, prefill: readonly number[]): Promise<ReplyGrammar> {
    const parsed = await engine.backend.llama.createGrammar({ grammar: source }).catch((cause: unknown) => {
      throw new HaftError("invalid_option", `the grammar is not valid GBNF: ${errorMessage(cause)}`, {
        hint: "It needs a rule named root, and every rule that it names.",
        cause,
      });
    });
    const grammar = new ReplyGrammar(engine, parsed, followGrammar(source));
    for (const token of prefill) {
      if (!grammar.allows(token)) {
        throw new HaftError("invalid_option", "the grammar does not allow a reply that starts with the prefill", {
          hint: "Write the grammar for the whole reply, prefill included.",
        });
      }
      grammar.accept(token);
    }
    return grammar;
  }

  private constructor({ backend, model }: Engine, grammar: object, follower: Follower | undefined) {
    this.state = new backend.module.LlamaGrammarEvaluationState({ model, grammar });
    this.#bindings = backend.llama._bindings;
    this.#decoder = new ReplyText(model, []);
    this.#follower = follower;
  }

  /** What may follow. There is no telling in the middle of a character. */
  get ahead(): Follower | undefined {
    return this.#decoder.isMidCharacter ? undefined : this.#follower;
  }

  allows(token: number): boolean {
    return this.#bindings.AddonSampler.canBeNextTokenForGrammarEvaluationState(this.state._state, token);
  }

  accept(token: number): void {
    this.#bindings.AddonSampler.acceptGrammarEvaluationStateToken(this.state._state, token);
    const piece = this.#decoder.push(token);
    this.text += piece;
    this.#follower = this.#follower?.after(piece);
  }
}
