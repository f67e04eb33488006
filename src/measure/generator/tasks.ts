import { checkCount, HaftError, type JsonObject, limit, Random, unknownIdError } from "../../base/index.js";
import type { Tool, ToolCall } from "../../tools/index.js";
import { OPERATIONS, type Operation, RECORD_ID, storedIds, takesId } from "./operations.js";
import { formerId, initialRecords, newId } from "./records.js";
import { drawStep, phrase, politeFrame, type Step } from "./request.js";
import { HIGHEST_TIER } from "./tiers.js";
import { buildTools, chooseOperations } from "./toolset.js";

export const REGIMES = ["single", "parallel", "null", "chain", "error", "agentic"] as const;
export type Regime = (typeof REGIMES)[number];

export interface CatalogueOptions {
  /** 8 by default. */
  nTools?: number;
  /** How complex the schemas are, from 1 to 5. 3 by default. */
  tier?: number;
  seed?: number;
}

export interface TaskOptions extends CatalogueOptions {
  regime?: Regime;
}

export interface Task {
  id: string;
  request: string;
  /** The right first reply. Empty when no call is right. */
  calls: ToolCall[];
  /** The right replies after that, each given the results so far. After the last, the model should stop calling. */
  later_turns: ToolCall[][];
}

export interface TaskGenerator {
  /** The same tools serve every task. Each call gives copies that act on untouched records. */
  tools(): Tool<JsonObject>[];
  /** The task at an index, from 0. It depends on no other, so a longer run extends a shorter one. */
  task(index: number): Task;
}

/** Sample tools that really run: any number of them, no two of which do the same thing. */
export function generateCatalogue(options: CatalogueOptions = {}): Tool<JsonObject>[] {
  return createTaskGenerator(options).tools();
}

export function createTaskGenerator(options: TaskOptions = {}): TaskGenerator {
  const { nTools = 8, tier = 3, seed = 0, regime = "single" } = options;
  checkCount("nTools", nTools, 1, limit("indexedTools"));
  checkCount("tier", tier, 1, HIGHEST_TIER);
  checkCount("seed", seed, Number.MIN_SAFE_INTEGER);
  if (!REGIMES.includes(regime)) throw unknownIdError("regime", regime, REGIMES, { code: "invalid_option" });
  if (nTools < 2 && regime !== "single" && regime !== "null") {
    throw new HaftError("invalid_option", `${regime} tasks need at least 2 tools`, { hint: "Ask for more tools." });
  }
  const shown = chooseOperations(nTools, seed);
  return {
    tools: () => buildTools(shown, tier, seed),
    task(index) {
      const id = `${regime}-n${nTools}-t${tier}-s${seed}-${String(index).padStart(4, "0")}`;
      const { request, turns } = WRITERS[regime]({ shown, tier, seed, random: new Random(id) });
      const [calls = [], ...later] = turns;
      return { id, request, calls, later_turns: later };
    },
  };
}

interface Scene {
  shown: readonly Operation[];
  tier: number;
  seed: number;
  random: Random;
}

const UNRELATED_REQUESTS = [
  "Why is the sky blue?",
  "Write a two-line poem about autumn.",
  "What is the difference between a frog and a toad?",
  "Explain how a rainbow forms.",
  "Give me a word that rhymes with orange, or nearly does.",
  "Thanks, that is all for today.",
];

const WRITERS: Record<Regime, (scene: Scene) => { request: string; turns: ToolCall[][] }> = {
  single(scene) {
    const step = freeStep(scene.random.pick(scene.shown), scene);
    return { request: phrase(step, politeFrame(scene.random)), turns: [[step.call]] };
  },

  parallel(scene) {
    const { shown, random } = scene;
    const one = random.pick(shown);
    // Two calls on stored records of one domain could depend on their order.
    const other = random.pick(
      shown.filter((op) => op !== one && !(op.domain === one.domain && takesId(op) && takesId(one))),
    );
    const [first, second] = [freeStep(one, scene), freeStep(other, scene)];
    const request = `${phrase(first, "I need two things at once. First, {}.")} ${phrase(second, "Separately, {}.")}`;
    return { request, turns: [[first.call, second.call]] };
  },

  null(scene) {
    const { shown, random } = scene;
    const covered = new Set(shown.map(({ domain }) => domain));
    const absent = OPERATIONS.filter(({ domain }) => !covered.has(domain));
    if (absent.length === 0 || random.chance(0.2)) return { request: random.pick(UNRELATED_REQUESTS), turns: [] };
    return { request: phrase(freeStep(random.pick(absent), scene), politeFrame(random)), turns: [] };
  },

  chain(scene) {
    const [create, use] = createThenUse(scene);
    const request = `${phrase(create, politeFrame(scene.random))} ${phrase(use, "Once that is done, {}.")}`;
    return { request, turns: [[create.call], [use.call]] };
  },

  error({ shown, tier, random }) {
    const operation = random.pick(shown.filter(takesId));
    const id = random.pick(storedIds(operation.domain));
    const step = drawStep(operation, tier, random, { values: { [RECORD_ID]: formerId(id) } });
    const corrected = { ...step.call, arguments: { ...step.call.arguments, [RECORD_ID]: id } };
    return { request: phrase(step, politeFrame(random)), turns: [[step.call], [corrected]] };
  },

  agentic(scene) {
    const steps = [...createThenUse(scene), freeStep(scene.random.pick(scene.shown), scene)];
    const plan = steps.map((step, index) => `${index + 1}. ${phrase(step, "{}.")}`);
    const request = ["Work through this plan one step at a time, then stop.", ...plan].join("\n");
    return { request, turns: steps.map(({ call }) => [call]) };
  },
};

/** A step that depends on no other. A search describes a stored record, so that it finds something. */
function freeStep(operation: Operation, { tier, seed, random }: Scene): Step {
  if (operation.kind !== "search") return drawStep(operation, tier, random);
  return drawStep(operation, tier, random, {
    values: random.pick([...initialRecords(operation.domain, seed).values()]),
  });
}

/** A step that makes a record, and one that needs the id which the first returns. */
function createThenUse({ shown, tier, random }: Scene): [Step, Step] {
  const place = ({ domain, team }: Operation): string => `${team}/${domain.id}`;
  const creators = new Map(shown.filter(({ kind }) => kind === "create").map((creator) => [place(creator), creator]));
  const user = random.pick(shown.filter((operation) => takesId(operation) && creators.has(place(operation))));
  const create = drawStep(creators.get(place(user)) as Operation, tier, random);
  const values = { [RECORD_ID]: newId(user.domain, create.call.arguments) };
  return [create, drawStep(user, tier, random, { values, reference: `that new ${user.domain.noun}` })];
}
