import {
  append,
  canonicalJson,
  checkFormatVersion,
  HaftError,
  isHaftError,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  plural,
  printable,
  stringifyJson,
} from "../../../base/index.js";
import { applyMasks, type Mask } from "../../../score/index.js";
import { readTextIfExists, writeFileAtomic } from "../../../system/node.js";
import { differences, formatDifferences, maskCredentials, toPlainData } from "../../../traces/index.js";
import { digestImages } from "../../../traces/node.js";

const RECORDING_VERSION = 1;

export const RECORDING_MODES = ["auto", "replay", "refresh", "off"] as const;
/** `auto` replays what it has and records the rest; `replay` never goes live; `refresh` and `off` always do. */
export type RecordingMode = (typeof RECORDING_MODES)[number];

const KINDS = { model: "model request", fact: "question about the model", tool: "tool call", http: "HTTP request" };
export type Kind = keyof typeof KINDS;

interface Entry {
  kind: Kind;
  request: JsonObject;
  response: Json;
}

export interface TapeOptions {
  name: string;
  path: string;
  mode: RecordingMode;
  masks: readonly Mask[];
}

/** The requests and responses of one recording. A request made several times gets its responses in order. */
export class Tape {
  /** The first request that could not be replayed. An agent may swallow the error, so it is kept. */
  miss: HaftError | undefined;
  readonly #options: TapeOptions;
  readonly #stored: Entry[];
  readonly #byKey = new Map<string, Entry[]>();
  readonly #used = new Set<Entry>();
  #hasNew = false;

  static async open(options: TapeOptions): Promise<Tape> {
    const { path, mode } = options;
    if (mode === "off") return new Tape(options, []);
    // A refresh is how a damaged file gets mended.
    const stored = await loadEntries(path).catch((error) =>
      mode === "refresh" && isHaftError(error) && error.code === "invalid_input" ? [] : Promise.reject(error),
    );
    return new Tape(options, stored);
  }

  private constructor(options: TapeOptions, stored: Entry[]) {
    this.#options = options;
    this.#stored = stored;
    if (options.mode !== "refresh") for (const entry of stored) this.#index(entry);
  }

  /** The recorded response, or else a function to store the live one with. Throws where going live is not allowed. */
  look(kind: Kind, asked: object): { response: Json } | { keep(response: unknown): void } {
    const request = this.#steady(toPlainData(asked, `a ${KINDS[kind]}`) as JsonObject);
    const matches = this.#byKey.get(this.#keyOf(kind, request)) ?? [];
    const entry = kind === "fact" ? matches[0] : matches.find((match) => !this.#used.has(match));
    if (entry) {
      this.#used.add(entry);
      return { response: structuredClone(entry.response) };
    }
    if (this.#options.mode === "replay") {
      this.miss ??= this.#describeMiss(kind, request, matches.length);
      throw this.miss;
    }
    return {
      keep: (response) => {
        const added = { kind, request, response: maskCredentials(toPlainData(response, "a response")) };
        this.#index(added);
        this.#used.add(added);
        this.#hasNew = true;
      },
    };
  }

  /** Writes what is new. With `complete`, what this run did not ask for is out of date, and is dropped. */
  async save(complete: boolean): Promise<void> {
    const { name, path, mode } = this.#options;
    if (!this.#hasNew || mode === "off") return;
    const isReplaced = ({ kind, request }: Entry): boolean =>
      mode === "refresh" && this.#byKey.has(this.#keyOf(kind, request));
    const kept = complete ? [] : this.#stored.filter((entry) => !isReplaced(entry));
    const entries = [...new Set([...kept, ...this.#used])];
    const file = { format_version: RECORDING_VERSION, name: maskCredentials(name), entries };
    await writeFileAtomic(path, `${stringifyJson(file, 2)}\n`);
  }

  #index(entry: Entry): void {
    append(this.#byKey, this.#keyOf(entry.kind, entry.request), entry);
  }

  /** Stored requests are masked again, so that a mask added later needs no new recording. */
  #keyOf(kind: Kind, request: JsonObject): string {
    return canonicalJson([kind, this.#steady(request)]);
  }

  #steady(request: JsonObject): JsonObject {
    return applyMasks(request, [digestImages, ...this.#options.masks]);
  }

  #describeMiss(kind: Kind, request: JsonObject, timesRecorded: number): HaftError {
    const { path } = this.#options;
    const ofKind = this.#stored.filter((entry) => entry.kind === kind);
    const unused = ofKind.filter((entry) => !this.#used.has(entry));
    const [nearest] = (unused.length > 0 ? unused : ofKind)
      .map((entry) => differences(this.#steady(entry.request), request))
      .sort((a, b) => a.length - b.length);
    let problem = this.#stored.length === 0 ? `nothing is recorded in ${path}` : `${path} holds no ${KINDS[kind]}`;
    if (timesRecorded > 0) problem = `${path} holds this ${KINDS[kind]} only ${plural(timesRecorded, "time")}`;
    else if (nearest)
      problem = `this ${KINDS[kind]} differs from the nearest in ${path}\n\n${formatDifferences(nearest)}`;
    const hint = "Run the test outside CI to record it, and commit the file. Mask whatever changes on every run.";
    // Test runners print only the message.
    return new HaftError("offline", printable(`Cannot replay: ${problem}\n\n${hint}`), {
      hint,
      details: { path, kind },
    });
  }
}

async function loadEntries(path: string): Promise<Entry[]> {
  const text = await readTextIfExists(path);
  if (text === undefined) return [];
  const file = parseJson(text, path);
  checkFormatVersion(isObject(file) ? file.format_version : undefined, RECORDING_VERSION, path);
  const { entries } = file as JsonObject;
  const isEntry = (entry: Json): boolean =>
    isObject(entry) && Object.hasOwn(KINDS, String(entry.kind)) && isObject(entry.request) && isObject(entry.response);
  if (Array.isArray(entries) && entries.every(isEntry)) return entries as unknown as Entry[];
  throw new HaftError("invalid_input", `${path} is a damaged recording`, { hint: "Delete it and record it again." });
}
