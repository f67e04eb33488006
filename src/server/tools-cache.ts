import { crc32 } from "node:zlib";
import { BoundedCache } from "../base/index.js";
import type { RequestTools } from "./request-tools.js";

/** In characters of request bodies. Loaded tools take some ten times as many bytes. */
const CAPACITY = 4_000_000;
/** So that many tiny lists cannot outweigh their characters. */
const LEAST_WEIGHT = 4000;
const SIGHTINGS = 4096;

/** Loaded tools, by their text in a request. */
export class ToolsCache {
  readonly #cache = new BoundedCache<RequestTools>(CAPACITY);
  readonly #sightings = new Uint32Array(SIGHTINGS);
  #nextId = 0;

  get(text: string): RequestTools | undefined {
    return this.#cache.get(text);
  }

  /** `text` is a slice, which keeps its whole body alive, so that is what counts. */
  offer(text: string, tools: RequestTools, bodyLength: number): void {
    // Tools that never come again would push out the ones that do, and burden the garbage collector.
    if (tools.kind !== "typescript" && !this.#seenBefore(text)) return;
    tools.cacheId = this.#nextId++;
    this.#cache.set(text, tools, Math.max(bodyLength, LEAST_WEIGHT));
  }

  #seenBefore(text: string): boolean {
    const hash = crc32(text);
    const seen = this.#sightings[hash % SIGHTINGS] === hash;
    this.#sightings[hash % SIGHTINGS] = hash;
    return seen;
  }
}
