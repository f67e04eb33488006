import { mean } from "../dist/base/index.js";
import { localModel } from "../dist/models/node.js";
import type { Answer } from "./small-model/answer.js";
import { bfclSample, type Case, generatedSample } from "./small-model/cases.js";
import { askHaft } from "./small-model/haft-arm.js";
import { askToolform } from "./small-model/toolform-arm.js";
import { printTable } from "./support.js";

// Seconds in the model, one request at a time. Each arm has a runtime of its own, and both keep their prompt's prefix.
const models = { haft: localModel({ download: true }), toolform: localModel({ download: true }) };

/** The first case only warms each arm. The twelve that follow are in the sample's proportions. */
async function time(title: string, cases: readonly Case[]): Promise<(string | number)[]> {
  const [ours, theirs]: [Answer[], Answer[]] = [[], []];
  for (const each of cases) {
    ours.push(await askHaft(models.haft, each));
    theirs.push(await askToolform(models.toolform, each));
    console.error(`${each.id}: ${ours.at(-1)?.seconds.toFixed(1)} s and ${theirs.at(-1)?.seconds.toFixed(1)} s`);
  }
  const [haft = 0, toolform = 0] = [ours, theirs].map((answers) =>
    mean(answers.slice(1).map(({ seconds }) => seconds)),
  );
  return [title, cases.length - 1, haft, toolform, haft / toolform];
}

await Promise.all(Object.values(models).map((model) => model.contextWindow()));
const rows = [
  await time("New tools each time (BFCL)", bfclSample("reporting", 13)),
  await time("The same four tools (generated)", generatedSample("reporting", 48).slice(-13)),
];
await Promise.all(Object.values(models).map((model) => model.close()));
printTable("Seconds a call on the default model", ["", "Calls", "Haft", "toolform", "ratio"], rows);
