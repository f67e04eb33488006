import { groupBy } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";
import { type Note, withoutNotes } from "./notes.js";
import { blockTokens } from "./plan.js";

/** Sizes the many variants of one catalogue that fitting tries. Rendering is slow, so none is rendered twice. */
export class Sizer {
  readonly #format: string;
  readonly #sizes = new Map<string, number>();
  readonly #leanTools = new Map<string, Tool>();

  constructor(format: string) {
    this.#format = format;
  }

  /** The tokens of `tools`, which are the catalogue's own, once the descriptions in `removed` are gone. */
  tokens(tools: readonly Tool[], removed: readonly Note[] = []): number {
    const variants = this.#variants(tools, removed);
    const key = variants.map(([id]) => id).join();
    const size =
      this.#sizes.get(key) ??
      blockTokens(
        variants.map(([, tool]) => tool),
        this.#format,
      );
    this.#sizes.set(key, size);
    return size;
  }

  /** A variant is always the same object, so that what was worked out about its schema is found again. */
  #variants(tools: readonly Tool[], removed: readonly Note[]): [id: string, tool: Tool][] {
    const notesByTool = groupBy(removed, (note) => note.tool);
    return tools.map((tool) => {
      const notes = notesByTool.get(tool.name) ?? [];
      const id = JSON.stringify([tool.name, ...notes.map(({ param }) => param).sort()]);
      const lean = this.#leanTools.get(id) ?? withoutNotes([tool], notes)[0] ?? tool;
      this.#leanTools.set(id, lean);
      return [id, lean];
    });
  }
}
