import { HaftError, plural } from "../../base/index.js";
import { runQueue } from "../../jobs/index.js";
import { labelsOf } from "../document/destinations.js";
import type { ParallelProcess } from "../document/document.js";
import type { Results } from "../results.js";
import { equals, isDict, kindOf, type Value } from "../values/value.js";
import { type Frame, type RunBody, report } from "./run.js";

interface Write {
  label: string;
  value: Value;
}

export async function runParallel(parallel: ParallelProcess, frame: Frame, runBody: RunBody): Promise<void> {
  const { branches, maxWorkers = branches.length } = parallel;
  report(frame, parallel.name, plural(branches.length, "branch", "branches"));
  const finished = await runQueue(
    branches,
    async (branch): Promise<Frame> => {
      const own = { ...frame, results: frame.results.copy(), failures: [] };
      await runBody([branch], own);
      return own;
    },
    { concurrency: maxWorkers, signal: frame.run.signal },
  );
  const labels = labelsOf(parallel);
  const writes = new Map<string, Write[]>();
  for (const [at, { results, failures }] of finished.entries()) {
    frame.failures.push(...failures);
    for (const [key, value] of results.changesFrom(frame.results))
      writes.set(key, [...(writes.get(key) ?? []), { label: labels[at] ?? "", value }]);
  }
  for (const [key, all] of writes) merge(key, all, parallel.onConflict, frame.results);
}

function merge(key: string, writes: Write[], onConflict: ParallelProcess["onConflict"], results: Results): void {
  const last = writes.at(-1)?.value ?? null;
  if (onConflict === "last_wins" || writes.every(({ value }) => equals(value, last))) {
    results.set("outputs", key, last);
    return;
  }
  if (onConflict === "error") {
    const labels = writes.map(({ label }) => label).join(" and ");
    throw new HaftError("step_failed", `the branches ${labels} gave different values for "${key}"`, {
      hint: 'Rename one of them, or set on_conflict to "section" or "last_wins".',
    });
  }
  for (const { label, value } of writes) {
    const section = results.outputs.has(label) ? (results.outputs.get(label) ?? null) : new Map();
    if (!isDict(section)) {
      throw new HaftError(
        "step_failed",
        `outputs/${label} is ${kindOf(section)}, so it cannot hold that branch's "${key}"`,
        {
          hint: "Rename the branch.",
        },
      );
    }
    results.set("outputs", label, new Map(section).set(key, value));
  }
}
