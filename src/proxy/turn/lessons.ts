import type { CallOptions, Choice } from "../../loop/index.js";
import type { Tool } from "../../tools/index.js";
import type { Habits } from "./narrator.js";

const OPENS_ITS_REASONING = /deepseek-r1|qwq|thinking/i;

/** What earlier requests showed of one model and its server, so that later ones need not fail in the same way first. */
export class Lessons implements Habits {
  startsInReasoning: boolean;
  /** The pair to use since the server's own parser failed on the one before. */
  fallback: Pick<CallOptions, "format" | "protocol"> | undefined;
  /** The lists of tools whose grammar or schema the server refused. It may well take those of another client. */
  readonly unconstrained = new WeakSet<readonly Tool[]>();

  constructor(model: string) {
    this.startsInReasoning = OPENS_ITS_REASONING.test(model);
  }

  /** `choices` are those of a request that was answered in the end. One that was not may have been at fault itself. */
  learn(choices: readonly Choice[], tools: readonly Tool[]): void {
    const [first, last] = [choices[0], choices.at(-1)];
    if (!first || !last) return;
    if (first.constraint && !last.constraint) this.unconstrained.add(tools);
    else if (first.format_id && last.format_id && first.protocol_id !== last.protocol_id)
      this.fallback = { format: last.format_id, protocol: last.protocol_id };
  }
}
