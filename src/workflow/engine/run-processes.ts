import { plural } from "../../base/index.js";
import type { Process } from "../document/document.js";
import { fillTemplate } from "../placeholders.js";
import { runStep } from "../steps/run-step.js";
import { lengthOf } from "../values/python-text.js";
import { holds } from "./formulas.js";
import { type Frame, placed, report, warnOfMissing, whereIs } from "./run.js";
import { runLoop } from "./run-loop.js";
import { runMap } from "./run-map.js";
import { runParallel } from "./run-parallel.js";
import { runSink } from "./run-sink.js";
import { runSource } from "./run-source.js";

/** Runs processes in order. A resumed run takes this same way, and finds its finished work in the journal. */
export async function runProcesses(processes: readonly Process[], frame: Frame): Promise<void> {
  for (const process of processes) {
    frame.run.signal.throwIfAborted();
    await at(frame, process, () => runProcess(process, frame));
  }
}

async function runProcess(process: Process, frame: Frame): Promise<void> {
  const { results } = frame;
  switch (process.type) {
    case "sequential": {
      const inside = process.isImplied ? frame : { ...frame, trail: [...frame.trail, process.name] };
      for (const step of process.steps)
        results.set("outputs", step.name, await at(inside, step, () => runStep(step, inside)));
      return;
    }
    case "template": {
      const text = fillTemplate(process.template, results, (path) => warnOfMissing(frame, path));
      results.set(process.section, process.resultKey, text);
      return report(
        frame,
        process.name,
        `${plural(lengthOf(text), "character")} in ${process.section}/${process.resultKey}`,
      );
    }
    case "conditional": {
      const isTrue = holds(process.condition, results);
      if (process.recordAs !== undefined) results.set("outputs", process.recordAs, isTrue);
      return runProcesses(isTrue ? process.ifTrue : process.ifFalse, frame);
    }
    case "loop":
      return runLoop(process, frame, runProcesses);
    case "map":
      return runMap(process, frame, runProcesses);
    case "parallel":
      return runParallel(process, frame, runProcesses);
    case "source":
      return runSource(process, frame);
    case "sink":
      return runSink(process, frame);
  }
}

async function at<Result>(
  frame: Frame,
  { name, path }: { name: string; path: string },
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    // The caller's own reason for stopping goes back as it came.
    if (error === frame.run.signal.reason && !(error instanceof Error && error.name === "HaftError")) throw error;
    throw placed(error, whereIs(frame, name), path);
  }
}
