import { append, checkCount, errorMessage, HaftError, isHaftError, plural, wilsonInterval } from "../../base/index.js";
import { runQueue } from "../../jobs/index.js";
import { maskCredentials } from "../../traces/index.js";
import { failure } from "./assert-tools.js";

/** One try, numbered from 0. It fails by throwing or by returning false. */
export type Trial = (run: number) => unknown;

export interface PassRateOptions {
  /** The default is 10. */
  runs?: number;
  /** How many run at once. The default is 1. */
  concurrency?: number;
}

export interface PassRate {
  runs: number;
  passed: number;
  rate: number;
  /** The 95% Wilson interval of the rate. */
  interval: [low: number, high: number];
  /** Each distinct failure, the commonest first. */
  failures: { message: string; runs: number[] }[];
}

/** Repeats a trial. A `HaftError`, such as a dead endpoint, says nothing about the agent, so it ends the count. */
export async function passRate(trial: Trial, options: PassRateOptions = {}): Promise<PassRate> {
  const { runs = 10, concurrency = 1 } = options;
  checkCount("runs", runs);
  checkCount("concurrency", concurrency);
  const failed = new Map<string, number[]>();
  const attempt = async (run: number): Promise<void> => {
    try {
      if ((await trial(run)) === false) throw new Error("The trial returned false.");
    } catch (error) {
      if (isHaftError(error)) throw error;
      append(failed, maskCredentials(errorMessage(error)), run);
    }
  };
  await runQueue([...Array(runs).keys()], attempt, { concurrency });

  const failures = [...failed].map(([message, numbers]) => ({ message, runs: numbers.sort((a, b) => a - b) }));
  failures.sort((a, b) => b.runs.length - a.runs.length);
  const passed = failures.reduce((left, { runs: numbers }) => left - numbers.length, runs);
  return { runs, passed, rate: passed / runs, interval: wilsonInterval(passed, runs), failures };
}

export interface AssertPassRateOptions extends PassRateOptions {
  minRate: number;
  /** Holds the low end of the interval to `minRate`, so that a lucky streak is not enough. */
  confident?: boolean;
}

export async function assertPassRate(trial: Trial, options: AssertPassRateOptions): Promise<PassRate> {
  const { minRate, confident = false, runs = 10 } = options;
  if (!(minRate >= 0 && minRate <= 1)) {
    throw new HaftError("invalid_option", `minRate is ${minRate}`, { hint: "Give a number from 0 to 1." });
  }
  if (confident && wilsonInterval(runs, runs)[0] < minRate) {
    const message = `${plural(runs, "run")} cannot show a rate of ${percent(minRate)}, even if all pass`;
    throw new HaftError("invalid_option", message, { hint: "Ask for more runs or a lower rate." });
  }
  const result = await passRate(trial, { ...options, runs });
  const [low, high] = result.interval;
  if ((confident ? low : result.rate) >= minRate) return result;
  const found = `${result.passed} of ${runs} runs passed: ${percent(result.rate)}`;
  const interval = `95% interval ${percent(low)} to ${percent(high)}`;
  const needed = `${confident ? "The interval must start from" : "The rate must be at least"} ${percent(minRate)}`;
  const commonest = result.failures.slice(0, 3).map((one) => `In ${plural(one.runs.length, "run")}: ${one.message}`);
  throw failure([`${found} (${interval}). ${needed}.`, ...commonest].join("\n\n"));
}

function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}
