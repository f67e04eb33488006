import { mean } from "../../dist/base/index.js";
import type { Answer } from "./answer.js";
import type { Case } from "./cases.js";

export function marks(cases: readonly Case[], answers: readonly Answer[]): number[] {
  return answers.map((answer, at) => Number(cases[at]?.isRight(answer.calls)));
}

export function percent(values: readonly number[]): string {
  return (100 * mean(values)).toFixed(1);
}

/** The mean difference over the same cases, in points, with its 95% interval. */
export function pairedDifference(ours: readonly number[], theirs: readonly number[]): string {
  const differences = ours.map((mark, at) => 100 * (mark - (theirs[at] ?? 0)));
  const centre = mean(differences);
  const margin = 1.96 * Math.sqrt(mean(differences.map((each) => (each - centre) ** 2)) / (differences.length - 1));
  const signed = (value: number): string => `${value < 0 ? "" : "+"}${value.toFixed(1)}`;
  return `${signed(centre)} (${signed(centre - margin)} to ${signed(centre + margin)})`;
}

/** Each category, then the cases that need a call, then all. */
export function groupsOf(cases: readonly Case[]): [title: string, pick: (values: number[]) => number[]][] {
  const where = (belongs: (each: Case) => boolean) => (values: number[]) =>
    values.filter((_, at) => belongs(cases[at] as Case));
  const categories = [...new Set(cases.map(({ category }) => category))];
  return [
    ...categories.map((name): ReturnType<typeof groupsOf>[number] => [
      `\`${name}\``,
      where((each) => each.category === name),
    ]),
    ["Need a call", where((each) => each.wanted.length > 0)],
    ["All", where(() => true)],
  ];
}
