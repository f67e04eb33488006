import type { Profile } from "../advisor/index.js";
import { BoundedCache, escapeRegExp, HaftError } from "../base/index.js";
import { isRemoteModel, type ListedModel, type Model } from "../models/index.js";
import { refusal } from "./http/failure.js";
import type { Upstream } from "./turn/answerer.js";

export interface RouteOptions {
  /** Answers to every name that has no alias. Without it, the client's name goes to `open`. */
  model?: Model;
  /** Makes the model of a name. It must send nothing until the model is used. */
  open?(name: string): Model;
  /** From the names that clients use, in which `*` stands for any text, to models or their names. The first match wins. */
  aliases?: Readonly<Record<string, string | Model>>;
  /** Finds what `ab-test --save` stored for a model. It is asked once for each. */
  profile?(model: string): Profile | undefined | Promise<Profile | undefined>;
}

const MOST_OPEN_MODELS = 256;

/** Which model answers to which name. */
export class Routes {
  readonly #options: RouteOptions;
  readonly #aliases: { name: string; pattern: RegExp; target: Model }[];
  readonly #opened = new BoundedCache<Model>(MOST_OPEN_MODELS);
  readonly #profiles = new WeakMap<Model, Profile | undefined>();

  constructor(options: RouteOptions) {
    this.#options = options;
    this.#aliases = Object.entries(options.aliases ?? {}).map(([name, target]) => {
      const pattern = new RegExp(`^${name.split("*").map(escapeRegExp).join(".*")}$`);
      return { name, pattern, target: typeof target === "string" ? this.#named(target) : target };
    });
  }

  model(name: string): Model {
    const target = this.#aliases.find(({ pattern }) => pattern.test(name))?.target;
    // A model that an alias leads to is listed, and so answers to its own name too.
    const listed = target ?? this.#targets().find(({ id }) => id === name) ?? this.#options.model;
    if (listed) return listed;
    if (name !== "") return this.#named(name);
    throw refusal({ status: 400, message: "the request names no model", param: "model" }, "Set `model`.");
  }

  async upstream(model: Model): Promise<Upstream> {
    if (!this.#profiles.has(model)) this.#profiles.set(model, await this.#options.profile?.(model.id));
    return { model, profile: this.#profiles.get(model) };
  }

  /** The names that clients may use. With no default model, those of the endpoint are among them. */
  async list(signal: AbortSignal): Promise<ListedModel[]> {
    const { model, open } = this.#options;
    const endpoint = model || !open ? undefined : this.#named("any");
    const served = endpoint && isRemoteModel(endpoint) ? await endpoint.listModels({ signal }) : [];
    const own = [...(model ? [model] : []), ...this.#targets()].map((target) => ({ name: target.id, target }));
    const named = [...own, ...this.#aliases.filter(({ name }) => !name.includes("*"))].map(async ({ name, target }) => {
      // An embedded model would have to be fetched and loaded to tell.
      const window = isRemoteModel(target) ? await target.contextWindow({ signal }).catch(() => undefined) : undefined;
      return { id: name, context_window: window ?? null };
    });
    return [...new Map([...served, ...(await Promise.all(named))].map((entry) => [entry.id, entry])).values()];
  }

  #targets(): Model[] {
    return this.#aliases.map(({ target }) => target);
  }

  #named(name: string): Model {
    const { model, open } = this.#options;
    const found = model?.id === name ? model : (this.#opened.get(name) ?? open?.(name));
    if (!found) {
      throw new HaftError("invalid_option", `the proxy has no model named ${JSON.stringify(name)}`, {
        hint: "Give it `model`, or `open` to make one from a name.",
      });
    }
    this.#opened.set(name, found, 1);
    return found;
  }
}
