import { statSync } from "node:fs";
import { describeError } from "../../base/index.js";
import type { ToolLock } from "../../guard/index.js";
import { loadLock } from "../../guard/node.js";

export interface LockPlace {
  /** It need not exist yet. */
  path: string;
  /** The name under which `haft guard --lock` pins the configuration's tools. */
  source?: string | undefined;
}

/** A lock file, read again whenever it changes, so that accepting a tool needs no restart. */
export class LockSource {
  lock: ToolLock | undefined;
  readonly #path: string;
  readonly #warn: (message: string) => void;
  #stamp: string | undefined;
  #reading: Promise<void> | undefined;

  /** Throws if the file is damaged. */
  static async open(path: string, warn: (message: string) => void): Promise<LockSource> {
    const source = new LockSource(path, warn);
    source.#stamp = stampOf(path);
    if (source.#stamp !== undefined) source.lock = await loadLock(path);
    return source;
  }

  private constructor(path: string, warn: (message: string) => void) {
    this.#path = path;
    this.#warn = warn;
  }

  /** Returns whether it had changed. A file that has gone or is damaged unlocks nothing: its last content holds. */
  async refresh(): Promise<boolean> {
    const before = this.lock;
    const stamp = stampOf(this.#path);
    if (stamp !== this.#stamp) {
      this.#stamp = stamp;
      this.#reading = this.#read(this.#reading);
    }
    await this.#reading;
    return this.lock !== before;
  }

  async #read(earlier: Promise<void> | undefined): Promise<void> {
    await earlier;
    try {
      this.lock = await loadLock(this.#path);
    } catch (error) {
      this.#warn(`the gateway keeps to the pins that it had, as ${describeError(error)}`);
    }
  }
}

function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  } catch {
    // Reading it will say why.
    return "unreadable";
  }
}
