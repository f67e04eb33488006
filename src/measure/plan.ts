import { matchModel, toolsTier } from "../advisor/index.js";
import { checkCount, HaftError, plural, sha256, stringifyJson, unknownIdError } from "../base/index.js";
import { CORE_FORMAT_IDS } from "../formats/index.js";
import { isRemoteModel, type Model } from "../models/index.js";
import { RULES, type Rule } from "../protocols/index.js";
import type { Tool } from "../tools/index.js";
import { NATIVE, readArms } from "./arms.js";
import { type Example, type ExampleOptions, readExamples } from "./examples.js";
import { type CatalogueOptions, createTaskGenerator } from "./generator/tasks.js";
import { type Arm, READINGS, type Reading } from "./sample.js";
import type { Design } from "./statistics/allocation.js";
import { studyPrior } from "./statistics/belief.js";

/** The regimes whose tasks take one reply, and so one request. */
export const MEASURED_REGIMES = ["single", "parallel", "null"] as const;

export interface AbTestOptions extends CatalogueOptions, ExampleOptions {
  model: Model;
  /** Each is `ID`, `ID+PROTOCOL` or `native`. The eight core formats by default. */
  formats?: readonly string[];
  /** Also measure `native`, if the endpoint has it. Finding that out may take one small request. */
  withNative?: boolean;
  /** Generated tasks for each arm: 50 by default. An adaptive run has no such limit unless you give one. */
  nRequests?: number;
  regime?: (typeof MEASURED_REGIMES)[number];
  /** Your own tools, in place of generated ones. They go with `examples`. */
  tools?: readonly Tool[];
  /** Each is `{request, calls}`. They are checked before any request is sent. */
  examples?: readonly unknown[];
  rule?: Rule;
  /** Which accuracy decides the order and the verdicts. `strict` by default. */
  rankBy?: Reading;
  /** Spend the requests on the arms that may still be best. */
  adaptive?: boolean;
  /** The most requests in all: 200 by default for an adaptive run. */
  maxRequests?: number;
  concurrency?: number;
  maxTokens?: number;
  thinking?: boolean;
  signal?: AbortSignal;
}

/** All that decides what is asked and how it is graded. A run can be resumed only under equal settings. */
export interface AbTestSettings {
  model: string;
  endpoint: string | null;
  arms: string[];
  rule: Rule;
  source: "generated" | "examples";
  n_requests: number;
  n_tools: number;
  tier: number;
  seed: number;
  regime: string | null;
  /** A hash of the tools and tasks. */
  inputs: string;
  max_tokens: number;
  thinking: boolean | null;
  /** For an adaptive run, the accuracy that steers it. */
  adaptive: Reading | false;
  max_requests: number;
}

export interface PlannedTask extends Example {
  id: string;
}

/** A run whose inputs are checked. `design.budget` is the most requests that it will send. */
export interface AbTestPlan {
  model: Model;
  settings: AbTestSettings;
  arms: Arm[];
  tools: readonly Tool[];
  task(index: number): PlannedTask;
  design: Design;
  rankBy: Reading;
  concurrency: number;
  family: string | null;
  onWarning: AbTestOptions["onWarning"];
}

const ADAPTIVE_BUDGET = 200;
const MOST_REQUESTS = 1_000_000;

export async function planAbTest(options: AbTestOptions): Promise<AbTestPlan> {
  const { model, rule = "symmetric", rankBy = "strict", adaptive = false, concurrency = 4, maxTokens = 512 } = options;
  for (const [name, value] of Object.entries({ concurrency, maxTokens })) checkCount(name, value);
  checkChoice("rule", rule, RULES);
  checkChoice("reading", rankBy, READINGS);
  const named = readArms(options.formats ?? CORE_FORMAT_IDS, options.onWarning);
  const { tools, task, available, fingerprint, facts } =
    options.tools || options.examples ? ownTasks(options) : generatedTasks(options);

  const { maxRequests = adaptive ? ADAPTIVE_BUDGET : MOST_REQUESTS } = options;
  checkCount("maxRequests", maxRequests, 1, MOST_REQUESTS);
  const addsNative = options.withNative && (await model.supports("native_tools", { signal: options.signal }));
  const arms = addsNative ? readArms([...named.map(({ arm }) => arm), NATIVE]) : named;
  if (maxRequests < arms.length) {
    const message = `${plural(maxRequests, "request")} cannot cover ${plural(arms.length, "arm")}`;
    throw new HaftError("invalid_option", message, { hint: "Allow more requests, or measure fewer formats." });
  }
  const { family } = matchModel(model.id);
  const evenShare = available ?? 50;
  const tasks = adaptive ? (available ?? maxRequests) : Math.min(evenShare, Math.floor(maxRequests / arms.length));
  // Unless told otherwise, adapting never costs more than an even run.
  const budget = Math.min(
    maxRequests,
    arms.length * (adaptive && options.maxRequests === undefined ? evenShare : tasks),
  );
  const design = {
    arms: arms.length,
    tasks,
    budget,
    ...(adaptive && arms.length > 1 && { prior: studyPrior(arms, family) }),
  };

  const definitions = tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]);
  const settings: AbTestSettings = {
    model: model.id,
    endpoint: isRemoteModel(model) ? model.baseUrl : null,
    arms: arms.map(({ arm }) => arm),
    rule,
    n_requests: adaptive ? evenShare : tasks,
    n_tools: tools.length,
    seed: options.seed ?? 0,
    ...facts,
    inputs: await sha256(stringifyJson([definitions, fingerprint])),
    max_tokens: maxTokens,
    thinking: options.thinking ?? null,
    adaptive: adaptive && rankBy,
    max_requests: budget,
  };
  return { model, settings, arms, tools, task, design, rankBy, concurrency, family, onWarning: options.onWarning };
}

interface TaskSource extends Pick<AbTestPlan, "tools" | "task"> {
  /** How many tasks there are, if that is fixed. */
  available: number | undefined;
  /** Tasks that would change if any did. */
  fingerprint: Example[];
  facts: Pick<AbTestSettings, "source" | "tier" | "regime">;
}

function generatedTasks({ nTools, tier = 3, seed, regime = "single", nRequests }: AbTestOptions): TaskSource {
  checkChoice("regime", regime, MEASURED_REGIMES);
  if (nRequests !== undefined) checkCount("nRequests", nRequests);
  const { tools, task } = createTaskGenerator({ nTools, tier, seed, regime });
  return {
    tools: tools(),
    task,
    available: nRequests,
    fingerprint: [task(0)],
    facts: { source: "generated", tier, regime },
  };
}

function ownTasks({ tools, examples: given, placeOf, onWarning }: AbTestOptions): TaskSource {
  if (!tools?.length || !given) {
    throw new HaftError(
      "invalid_option",
      given ? "the examples come with no tools" : "the tools come with no examples",
      {
        hint: "Give both, or neither to measure on generated tasks.",
      },
    );
  }
  const examples = readExamples(given, tools, { placeOf, onWarning });
  return {
    tools,
    task: (index) => ({ id: `example-${index}`, ...(examples[index] as Example) }),
    available: examples.length,
    fingerprint: examples,
    facts: { source: "examples", tier: toolsTier(tools), regime: null },
  };
}

function checkChoice(kind: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) throw unknownIdError(kind, value, choices, { code: "invalid_option" });
}
