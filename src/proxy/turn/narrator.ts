import type { CallEvent } from "../../loop/index.js";
import type { Delta } from "./ask.js";
import { Prose } from "./prose.js";

/** What is known of a model from its earlier replies. */
export interface Habits {
  /** Its template opens the reasoning, so that only a late `</think>` shows where the answer starts. */
  startsInReasoning: boolean;
}

/** Decides which of the turn's provisional events a client may have at once. The rest waits for the final text. */
export class Narrator {
  readonly #text = new Prose();
  readonly #reasoning = new Prose();
  readonly #habits: Habits;
  readonly #holdsText: boolean;
  #steps = 0;
  #reasoned = false;
  #held = "";
  #previous: CallEvent["type"] | undefined;

  /** With `holdsText`, words alone are not an acceptable reply, so none are sent until the reply is checked. */
  constructor(habits: Habits, holdsText: boolean) {
    this.#habits = habits;
    this.#holdsText = holdsText;
  }

  hear(event: CallEvent): Delta | undefined {
    const previous = this.#previous;
    this.#previous = event.type;
    if (event.type === "step_start" || event.type === "retract") {
      if (event.type === "step_start") this.#steps++;
      this.#held = "";
      this.#text.restart();
      this.#reasoning.restart();
    }
    if (event.type === "step_end" && !this.#reasoned && event.step.finish_reason === "stop")
      this.#habits.startsInReasoning = false;
    if (event.type === "reasoning") {
      if (previous === "retract" && !this.#reasoned) this.#habits.startsInReasoning = true;
      this.#reasoned = true;
      return delta("reasoning", this.#reasoning.push(event.text));
    }
    // What a model says while it corrects itself is addressed to Haft.
    if (event.type !== "text" || this.#holdsText || this.#steps > 1) return undefined;
    const text = this.#held + event.text;
    const mayBeReasoning = this.#habits.startsInReasoning && !this.#reasoned;
    this.#held = mayBeReasoning ? text : "";
    return mayBeReasoning ? undefined : delta("text", this.#text.push(text));
  }

  finish(text: string): Delta | undefined {
    return delta("text", this.#text.finish(text));
  }
}

function delta(type: Delta["type"], text: string): Delta | undefined {
  return text === "" ? undefined : { type, text };
}
