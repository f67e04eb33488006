import { InMemoryServerEventBus } from "@modelcontextprotocol/server";
import { describeError } from "../../base/index.js";
import type { Strictness } from "../../guard/index.js";
import type { McpServer } from "../../sources/node.js";
import { Catalogue } from "./catalogue.js";
import type { LockPlace, LockSource } from "./lock-source.js";
import { serverPrefixes } from "./names.js";
import type { OffersOptions } from "./offers.js";
import { createPolicy, type Policy, type ToolPatterns } from "./policy.js";
import { Prompts } from "./prompts.js";
import { Resources } from "./resources.js";
import { Startup } from "./startup.js";
import { Upstream, type UpstreamEvents } from "./upstream.js";
import { type VetOptions, type Vetted, vetListing, vetOffers } from "./vet.js";
import { Watches } from "./watches.js";

/** Changes that come within this time are announced as one. */
const GATHER_MS = 50;
const LOCK_POLL_MS = 1000;
const MOST_WARNINGS_KEPT = 10_000;
const NOTHING: Vetted = { tools: [], instructions: undefined, held: new Map() };

export interface FleetOptions extends ToolPatterns {
  servers: readonly McpServer[];
  /** `strict` also removes the guard's medium findings. */
  strictness?: Strictness | undefined;
  /** While this file exists, a tool that it does not pin as it is cannot be found or called. */
  lock?: LockPlace | undefined;
  onWarning?: ((message: string) => void) | undefined;
  /** What the servers write to standard error. */
  onStderr?: UpstreamEvents["onStderr"];
}

/** The servers behind a gateway, and what they offer at present. */
export class Fleet {
  readonly upstreams: Upstream[] = [];
  readonly startup = new Startup(this.upstreams);
  readonly watches = new Watches();
  /** What clients are to be told. */
  readonly changes = new InMemoryServerEventBus();
  readonly policy: Policy;
  readonly prompts: Prompts;
  readonly resources: Resources;
  readonly #options: FleetOptions;
  readonly #lockSource: LockSource | undefined;
  readonly #onToolsChanged: () => void;
  readonly #vetted = new Map<Upstream, Vetted>();
  readonly #changed = new Set<"tools" | "prompts" | "resources">();
  readonly #warned = new Set<string>();
  readonly #poll: NodeJS.Timeout | undefined;
  #catalogue: Catalogue | undefined;
  #gathering: NodeJS.Timeout | undefined;

  /** Starts every server, side by side, and does not wait for them. */
  constructor(options: FleetOptions, lockSource: LockSource | undefined, onToolsChanged: () => void) {
    this.#options = options;
    this.#lockSource = lockSource;
    this.#onToolsChanged = onToolsChanged;
    const events: UpstreamEvents = {
      onAttempt: (upstream) => this.#noteAttempt(upstream),
      onListChanged: (upstream, list) => (list === "tools" ? this.#vet(upstream) : this.#noteChange(list)),
      onResourceUpdated: (upstream, own) => {
        for (const uri of this.watches.askedFor(upstream, own)) this.changes.publish({ kind: "resource_updated", uri });
      },
      onWarning: (message) => options.onWarning?.(message),
      onStderr: options.onStderr,
    };
    const prefixes = serverPrefixes(options.servers.map(({ name }) => name));
    const all = options.servers.map((server, index) => new Upstream(server, prefixes[index] as string, events));
    // A server that is denied as a whole is not started, and its pattern then has nothing left to fit.
    const whole = ({ prefix }: Upstream): string => `${prefix}__*`;
    const deny = options.deny?.filter((pattern) => !all.map(whole).includes(pattern));
    this.upstreams.push(...all.filter((upstream) => !options.deny?.includes(whole(upstream))));
    this.policy = createPolicy({ ...options, deny }, all);

    const offers: OffersOptions = {
      upstreams: this.upstreams,
      vet: ({ name }, items) => vetOffers(name, items, this.#vetOptions()),
      onLate: (list) => this.#noteChange(list === "prompts" ? list : "resources"),
      warn: this.warnOnce,
    };
    this.prompts = new Prompts(offers);
    this.resources = new Resources(offers);
    this.#poll = lockSource && setInterval(() => this.checkLock(), LOCK_POLL_MS).unref();
    for (const upstream of this.upstreams) {
      this.#vetted.set(upstream, NOTHING);
      void upstream.connect();
    }
  }

  get catalogue(): Catalogue {
    this.#catalogue ??= new Catalogue(this.#vetted, this.policy);
    return this.#catalogue;
  }

  instructionsOf(upstream: Upstream): string | undefined {
    return this.#vetted.get(upstream)?.instructions;
  }

  /** Takes in whatever has been pinned or accepted since the last look. */
  async checkLock(): Promise<void> {
    if (!(await this.#lockSource?.refresh())) return;
    for (const upstream of this.upstreams) this.#vet(upstream);
  }

  /** A server that keeps changing its list would otherwise fill the log with the same lines. */
  readonly warnOnce = (message: string): void => {
    if (this.#warned.has(message)) return;
    if (this.#warned.size === MOST_WARNINGS_KEPT) this.#warned.clear();
    this.#warned.add(message);
    this.#options.onWarning?.(message);
  };

  async close(): Promise<void> {
    clearInterval(this.#poll);
    await Promise.all(this.upstreams.map((upstream) => upstream.close()));
    clearTimeout(this.#gathering);
  }

  #vetOptions(): VetOptions {
    const { strictness, lock } = this.#options;
    return { strictness, lock: this.#lockSource?.lock, source: lock?.source, warn: this.warnOnce };
  }

  #vet(upstream: Upstream): void {
    try {
      this.#vetted.set(upstream, vetListing(upstream, this.#vetOptions()));
    } catch (error) {
      this.#vetted.set(upstream, NOTHING);
      this.warnOnce(`MCP server "${upstream.name}" is held back, as it could not be checked: ${describeError(error)}`);
    }
    this.#catalogue = undefined;
    this.#noteChange("tools");
  }

  #noteAttempt(upstream: Upstream): void {
    this.startup.noteAttempt(upstream);
    this.watches.renew(upstream);
    for (const list of ["prompts", "resources"] as const) {
      if (upstream.connection?.capabilities[list]) this.#noteChange(list);
    }
  }

  #noteChange(changed: "tools" | "prompts" | "resources"): void {
    if (this.#changed.size === 0) {
      this.#gathering = setTimeout(() => {
        const lists = [...this.#changed];
        this.#changed.clear();
        for (const list of lists) {
          if (list === "tools") this.#onToolsChanged();
          else this.changes.publish({ kind: `${list}_list_changed` });
        }
      }, GATHER_MS);
    }
    this.#changed.add(changed);
  }
}
