import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { isObject, tryParseJson } from "../../base/index.js";
import { writeFileAtomic } from "../../system/node.js";
import type { Sequence } from "./llama-api.js";
import { sharedLength } from "./sequence-pool.js";

const MOST_BYTES = 2 ** 30;
/** Fewer tokens are evaluated sooner than a file is read or written. */
const WORTHWHILE_TOKENS = 32;
const ABANDONED_MS = 3_600_000;

interface Stored {
  /** Without its ending: `.state` is llama.cpp's memory, and `.json` lists the tokens in it. */
  path: string;
  tokens: number[];
  bytes: number;
}

/** Evaluated system prompts on disk, so that the next process need not read them again. A failure only costs that time. */
export class PromptStore {
  readonly #folder: string;
  readonly #prefix: string;

  /** `identity` holds all that a saved state depends on: llama.cpp may crash on another model's. */
  constructor(folder: string, identity: readonly unknown[]) {
    this.#folder = folder;
    this.#prefix = digest(identity);
  }

  /** Loads the stored prompt that shares most with `tokens`, if that is more than the sequence holds. */
  async restore(sequence: Sequence, tokens: readonly number[]): Promise<void> {
    let best: Stored | undefined;
    let toBeat = sharedLength(sequence.contextTokens, tokens) + WORTHWHILE_TOKENS;
    for (const stored of await this.#list()) {
      const shared = sharedLength(stored.tokens, tokens);
      if (shared >= toBeat) [best, toBeat] = [stored, shared];
    }
    if (!best) return;
    const state = `${best.path}.state`;
    try {
      if ((await stat(state)).size !== best.bytes) throw new Error("the state is not whole");
      await sequence.loadStateFromFile(state, { acceptRisk: true });
      await utimes(state, new Date(), new Date());
    } catch {
      await remove(best.path);
    }
  }

  isWorthSaving(added: number): boolean {
    return added >= WORTHWHILE_TOKENS;
  }

  /** Stores what the sequence holds, and drops the prompts that have gone unused for longest. */
  async save(sequence: Sequence): Promise<void> {
    const tokens = sequence.contextTokens;
    const path = join(this.#folder, `${this.#prefix}-${digest(tokens)}`);
    const partial = `${path}-${randomUUID()}.partial`;
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      const { fileSize: bytes } = await sequence.saveStateToFile(partial);
      await rename(partial, `${path}.state`);
      await writeFileAtomic(`${path}.json`, JSON.stringify({ tokens, bytes }));
      await this.#prune();
    } catch {
      await rm(partial, { force: true }).catch(() => {});
    }
  }

  async #list(): Promise<Stored[]> {
    const names = await readdir(this.#folder).catch(() => []);
    const found: Stored[] = [];
    for (const name of names.filter((each) => each.startsWith(this.#prefix) && each.endsWith(".json"))) {
      const path = join(this.#folder, name);
      const entry = tryParseJson(await readFile(path, "utf8").catch(() => ""));
      if (!isObject(entry) || !Array.isArray(entry.tokens)) continue;
      found.push({ path: path.replace(/\.json$/, ""), tokens: entry.tokens as number[], bytes: Number(entry.bytes) });
    }
    return found;
  }

  async #prune(): Promise<void> {
    const paths = (await readdir(this.#folder)).map((name) => join(this.#folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, ...(await stat(path)) })));
    let bytes = 0;
    for (const { path, size, mtimeMs } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      if (path.endsWith(".partial") && Date.now() - mtimeMs > ABANDONED_MS) await rm(path, { force: true });
      if (!path.endsWith(".state")) continue;
      if (bytes + size > MOST_BYTES) await remove(path.replace(/\.state$/, ""));
      else bytes += size;
    }
  }
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

async function remove(path: string): Promise<void> {
  await Promise.allSettled([".json", ".state"].map((ending) => rm(path + ending, { force: true })));
}
