import { join, resolve } from "node:path";
import { type Env, parseEnvFile, readText, readTextIfExists } from "../system/node.js";
import type { Layout } from "./layout.js";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR\b|OR_)/i;
/** A shorter value is a stand-in, and would be found all over ordinary text. */
const SHORTEST_SECRET = 6;

/** The variables of a run: those already set, over those of its `.env` files. */
export class Environment {
  readonly variables: Record<string, string | undefined>;
  /** The files that were read. None of them may be a source. */
  readonly files: string[] = [];
  readonly #keyNames = new Set<string>();
  readonly #namesInFiles = new Set<string>();

  static async load({ options, folder, cwd }: Layout): Promise<Environment> {
    const environment = new Environment(options.env ?? process.env);
    if (options.envFile === undefined) await environment.read(join(folder, ".env"), readTextIfExists);
    else await environment.read(resolve(cwd, options.envFile));
    return environment;
  }

  private constructor(given: Env) {
    this.variables = { ...given };
  }

  async read(path: string, reader: typeof readTextIfExists = readText): Promise<void> {
    const text = await reader(path);
    if (text === undefined) return;
    this.files.push(path);
    const expand = (_: string, name: string, fallback = ""): string => this.variables[name] ?? fallback;
    for (const [name, value] of Object.entries(await parseEnvFile(text))) {
      this.variables[name] ??= value.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, expand);
      this.#namesInFiles.add(name);
    }
  }

  /** The value of a variable that holds a key. An empty one counts as unset. */
  secret(name: string): string | undefined {
    this.#keyNames.add(name);
    return this.variables[name] || undefined;
  }

  /** The values that are sure to be keys. */
  keys(): string[] {
    return [...this.secrets()].flatMap(([name, value]) => (this.#isKey(name) && value.length >= 8 ? value : []));
  }

  /** The values to keep out of a journal, by the names of their variables. */
  secrets(): Map<string, string> {
    // A .env file holds settings too, and one that is only words is no key.
    const mayBeKey = (name: string): boolean =>
      this.#namesInFiles.has(name) && /[^\p{L} ]/u.test(this.variables[name] ?? "");
    const names = Object.keys(this.variables).filter((name) => this.#isKey(name) || mayBeKey(name));
    const entries = names.map((name) => [name, this.variables[name]?.trim() ?? ""] as const);
    return new Map(entries.filter(([, value]) => value.length >= SHORTEST_SECRET));
  }

  #isKey(name: string): boolean {
    return this.#keyNames.has(name) || SECRET_NAME.test(name);
  }
}
