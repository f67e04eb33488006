import { readFileSync } from "node:fs";
import { Random } from "../../dist/base/index.js";
import { convertTools, readTools, type Tool } from "../../dist/index.js";
import { sameCalls } from "../../dist/measure/grade.js";
import { createTaskGenerator } from "../../dist/measure/index.js";
import type { ToolCall } from "../../dist/tools/index.js";
import { dataPath } from "../support.js";
import { type BfclFunction, type GroundTruth, matchesBfcl } from "./bfcl-match.js";

export interface Case {
  id: string;
  category: string;
  tools: readonly Tool[];
  request: string;
  /** The names of the tools that it needs. */
  wanted: string[];
  isRight(calls: readonly ToolCall[]): boolean;
}

/** Of every twelve cases. */
const PROPORTIONS = { simple_python: 4, multiple: 3, parallel: 1, live_simple: 2, irrelevance: 2 };

export type Half = "tuning" | "reporting";

/** A seeded sample of one half. A larger sample holds every smaller one, so cached replies are of use to both. */
export function bfclSample(half: Half, size: number): Case[] {
  const pools = Object.entries(PROPORTIONS).map(([category, share]) => ({ share, cases: bfclHalf(category, half) }));
  const rounds = Array.from({ length: Math.ceil(size / 12) }, (_, round) =>
    pools.flatMap(({ share, cases }) => cases.slice(round * share, (round + 1) * share)),
  );
  return rounds.flat().slice(0, size);
}

/** One half of a category, in a seeded order. Cases that share a function's name stay in one half. */
export function bfclHalf(category: string, half: Half): Case[] {
  const file = `BFCL_v4_${category}.json`;
  const answers = category.endsWith("irrelevance") ? [] : readLines<Answer>(`bfcl/possible_answer/${file}`);
  const truths = new Map(answers.map(({ id, ground_truth }) => [id, ground_truth]));
  const entries = readLines<Entry>(`bfcl/${file}`).filter(({ id, function: functions }) => {
    const name = Object.keys(truths.get(id)?.[0] ?? {})[0] ?? functions[0]?.name ?? id;
    return new Random("half", name).chance(0.5) === (half === "tuning");
  });
  return new Random("order", category).shuffle(entries).map(({ id, question, function: functions }) => {
    const truth = truths.get(id) ?? [];
    return {
      id,
      category,
      // Through OpenAI's shape, so that every arm gets standard type names.
      tools: readTools(convertTools(readTools(functions), "openai")),
      // toolform takes no system message, so every arm gets one as the start of the request.
      request: (question[0] ?? []).map(({ content }) => content).join("\n\n"),
      wanted: truth.flatMap(Object.keys),
      isRight: (calls) => matchesBfcl(calls, truth, functions),
    };
  });
}

/** Haft's own tasks, in the same proportions of one call, two and none. Each tier has one set of tools. */
export function generatedSample(half: Half, size: number): Case[] {
  const regimes = [...Array<"single">(9).fill("single"), "parallel", "null", "null"] as const;
  return Array.from({ length: size }, (_, index) => {
    const regime = regimes[index % regimes.length];
    const tier = 1 + Math.floor((index * 2) / size);
    const generator = createTaskGenerator({ nTools: 4, tier, regime, seed: half === "tuning" ? 1 : 2 });
    const { id, request, calls: expected } = generator.task(index);
    const tools = readTools(convertTools(generator.tools(), "openai"));
    const isRight = (calls: readonly ToolCall[]): boolean => sameCalls(calls, expected, tools);
    return { id, category: String(regime), tools, request, wanted: expected.map(({ name }) => name), isRight };
  });
}

interface Entry {
  id: string;
  question: { content: string }[][];
  function: BfclFunction[];
}

interface Answer {
  id: string;
  ground_truth: GroundTruth;
}

function readLines<T>(path: string): T[] {
  const lines = readFileSync(dataPath(path), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line) as T);
}
