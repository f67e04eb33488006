import { BoundedCache, type JsonObject, stringifyJson } from "../../base/index.js";
import { refusal } from "../http/failure.js";

const KEPT_CHARACTERS = 16_000_000;
const ENTRY_OVERHEAD = 200;

interface Stored {
  previous?: string;
  items: JsonObject[];
}

/** Recent responses and their items, for clients that send back an id in place of the content. It is in memory only. */
export class ResponseStore {
  readonly #byId = new BoundedCache<Stored>(KEPT_CHARACTERS);

  keep(id: string, previous: string | undefined, input: readonly JsonObject[], output: readonly JsonObject[]): void {
    this.#set(id, { previous, items: [...input, ...output] });
    for (const item of output) this.#set(String(item.id), { items: [item] });
  }

  /** The item of this id, or all the items up to the end of the response of this id. */
  items(id: string, param: string): JsonObject[] {
    const chain: JsonObject[][] = [];
    for (let next: string | undefined = id; next !== undefined; ) {
      const stored = this.#byId.get(next);
      if (!stored) {
        const hint = "The proxy keeps recent responses in memory only. Send the whole conversation, with store false.";
        throw refusal({ status: 404, message: `${JSON.stringify(id)} is not stored`, param }, hint);
      }
      chain.push(stored.items);
      next = stored.previous;
    }
    return chain.reverse().flat();
  }

  #set(id: string, stored: Stored): void {
    this.#byId.set(id, stored, stringifyJson(stored).length + ENTRY_OVERHEAD);
  }
}
