import type { JudgementSettings } from "../advisor/index.js";

/** Pairs that Haft has tried on real weights with its own prompts. They come before the study's advice. */
const CHOICES = [{ models: /smollm2/i, format: "brief_lines", protocol: "tool_call_list" }];

/** What `npm run bench -- small-model-tuning` prints. */
const JUDGEMENTS: { models: RegExp; settings: JudgementSettings }[] = [
  {
    models: /smollm2\W1\.7b/i,
    settings: {
      fit: {
        bias: -2.87,
        weights: { stated: 2.24, named: 3.14, described: 1.16, likely: 1.62, fits: 1.36 },
        least_fits: -0.69,
        withhold_below: 0.5,
      },
      optional: { keep_from: 0.9 },
      further: true,
    },
  },
];

export function shippedChoice(model: string): { format: string; protocol: string } | undefined {
  return CHOICES.find(({ models }) => models.test(model));
}

export function shippedJudgement(model: string): JudgementSettings | undefined {
  return JUDGEMENTS.find(({ models }) => models.test(model))?.settings;
}
