import { tryRequest } from "../dist/loop/index.js";
import { settleJudgement, type Trial } from "../dist/measure/calibration/settle.js";
import { MAX_TOKENS } from "./small-model/answer.js";
import { bfclHalf, bfclSample, generatedSample } from "./small-model/cases.js";
import { cachedModel as model, weights } from "./small-model/run-arm.js";

// Prints the judgement settings that src/loop/shipped-choices.ts holds. It never sees the reporting half.
const cases = [
  ...bfclHalf("irrelevance", "tuning").slice(0, 40),
  ...bfclSample("tuning", 72).filter(({ wanted }) => wanted.length > 0),
  ...generatedSample("tuning", 12),
];
const trials: Trial[] = [];
for (const { tools, request, wanted, isRight } of cases) {
  trials.push({ calls: await tryRequest({ model, tools, maxTokens: MAX_TOKENS }, request), wanted, isRight });
}
await weights.close();
console.log(
  `\nJudgement for ${model.id}, from ${trials.length} requests\n\n${JSON.stringify(settleJudgement(trials))}`,
);
