import { mean } from "../dist/base/index.js";
import type { Aid } from "../dist/loop/index.js";
import type { Answer } from "./small-model/answer.js";
import { bfclSample, type Case, generatedSample } from "./small-model/cases.js";
import { askHaft } from "./small-model/haft-arm.js";
import { askInOwnShape } from "./small-model/own-shape-arm.js";
import { answerAll, cache, cachedModel, weights } from "./small-model/run-arm.js";
import { groupsOf, marks, pairedDifference, percent } from "./small-model/scores.js";
import { askToolform } from "./small-model/toolform-arm.js";
import { printTable } from "./support.js";

// Accuracy on the default model. It takes an hour or more on a CPU; replies are cached, so a stopped run goes on.
// BFCL_CASES and GENERATED_CASES take the first so many, and OWN_SHAPE=0 leaves out that arm.
const { BFCL_CASES = 180, GENERATED_CASES = 48, OWN_SHAPE } = process.env;

const STEPS: [title: string, without: Aid[]][] = [
  ["Format and grammar", ["further", "optional", "fit"]],
  ["and `further`", ["optional", "fit"]],
  ["and `optional`", ["fit"]],
  ["and `fit`", []],
];

async function compare(title: string, cases: Case[], withOwnShape: boolean): Promise<void> {
  const arms: Record<string, Answer[]> = {};
  if (withOwnShape) arms["Own shape"] = await answerAll("own shape", cases, (each) => askInOwnShape(cachedModel, each));
  arms.toolform = await answerAll("toolform", cases, (each) =>
    cache.remember(["toolform", weights.id, each.id], () => askToolform(cachedModel, each)),
  );
  arms.Haft = await answerAll("Haft", cases, (each) => askHaft(cachedModel, each), 1);
  const [ours, theirs] = [marks(cases, arms.Haft), marks(cases, arms.toolform)];
  const tokens = (field: "prompt_tokens" | "completion_tokens"): number[] =>
    Object.values(arms).map((answers) => Math.round(mean(answers.map((answer) => answer[field]))));
  printTable(
    `${title}, % right`,
    ["", "Cases", ...Object.keys(arms), "Haft less toolform"],
    [
      ...groupsOf(cases).map(([name, pick]) => [
        name,
        pick(ours).length,
        ...Object.values(arms).map((answers) => percent(pick(marks(cases, answers)))),
        pairedDifference(pick(ours), pick(theirs)),
      ]),
      ["Prompt tokens", "", ...tokens("prompt_tokens"), ""],
      ["Reply tokens", "", ...tokens("completion_tokens"), ""],
    ],
  );

  const rows = [];
  let before = theirs;
  for (const [name, without] of STEPS) {
    const now = marks(cases, await answerAll(name, cases, (each) => askHaft(cachedModel, each, { without }), 1));
    const needing = now.filter((_, at) => cases[at]?.wanted.length);
    const others = now.filter((_, at) => !cases[at]?.wanted.length);
    rows.push([name, percent(needing), percent(others), percent(now), pairedDifference(now, before)]);
    before = now;
  }
  printTable(`${title}, step by step from toolform`, ["", "Need a call", "Need none", "All", "Adds"], rows);
}

await compare("BFCL", bfclSample("reporting", Number(BFCL_CASES)), OWN_SHAPE !== "0");
await compare("Generated tasks", generatedSample("reporting", 48).slice(0, Number(GENERATED_CASES)), false);
await weights.close();
