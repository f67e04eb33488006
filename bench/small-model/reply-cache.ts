import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { tryParseJson } from "../../dist/base/index.js";
import { complete, type Model, textOf } from "../../dist/models/index.js";

/** Results by what was asked, in a file of JSON Lines, so that a stopped run goes on where it was. */
export class ReplyCache {
  readonly #path: string;
  readonly #known = new Map<string, unknown>();

  constructor(path: string) {
    this.#path = path;
    mkdirSync(dirname(path), { recursive: true });
    for (const line of existsSync(path) ? readFileSync(path, "utf8").split("\n") : []) {
      const entry = tryParseJson(line);
      if (Array.isArray(entry)) this.#known.set(String(entry[0]), entry[1]);
    }
  }

  async remember<T>(asked: unknown, compute: () => Promise<T>): Promise<T> {
    const key = createHash("sha256").update(JSON.stringify(asked)).digest("hex");
    if (!this.#known.has(key)) {
      const result = await compute();
      this.#known.set(key, result);
      // The newline comes first, to end a line that a killed run left unfinished.
      appendFileSync(this.#path, `\n${JSON.stringify([key, result])}`);
    }
    return this.#known.get(key) as T;
  }

  /** The model, asked each thing once. So switching a step off costs only the requests that differ. */
  around(model: Model, window: number): Model {
    const cache = this;
    return {
      id: model.id,
      supports: (capability) => model.supports(capability),
      contextWindow: async () => window,
      async *stream({ signal, ...request }) {
        const reply = await cache.remember([model.id, request], () => complete(model, { ...request, signal }));
        yield { type: "text", text: textOf(reply.content) };
        yield { type: "done", reply };
      },
    };
  }
}
