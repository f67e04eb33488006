import { estimateTokens } from "../../base/index.js";
import { type Model, type Usage, withStream } from "../../models/index.js";
import type { Attempts } from "./attempts.js";

/**
 * The usage of the last attempt, from which clients judge how full the window is. A step's own figures will not do:
 * they add in the question about a doubtful call, and the whole conversation again for the words after a withheld one.
 */
export class Meter {
  /** The model to ask. */
  readonly model: Model;
  #opening: Usage | null | undefined;

  constructor(model: Model) {
    const meter = this;
    this.model = withStream(model, async function* (request) {
      for await (const event of model.stream(request)) {
        if (event.type === "done" && meter.#opening === undefined) meter.#opening = event.reply.usage;
        yield event;
      }
    });
  }

  startStep(): void {
    this.#opening = undefined;
  }

  /** Where the server gives no figures, an estimate is better than zero. */
  usage({ steps, calls }: Attempts, estimatePrompt: () => number): Usage {
    const { completion_tokens = 0, reply = "" } = steps.at(-1) ?? {};
    if (this.#opening?.prompt_tokens) return { ...this.#opening, completion_tokens };
    const characters = reply.length || calls.reduce((sum, call) => sum + call.arguments_json.length, 0);
    return { prompt_tokens: estimatePrompt(), completion_tokens: estimateTokens(characters), cached_tokens: 0 };
  }
}
