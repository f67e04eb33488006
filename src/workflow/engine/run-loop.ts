import { HaftError, plural } from "../../base/index.js";
import { destinationsOf } from "../document/destinations.js";
import type { LoopProcess } from "../document/document.js";
import { holds } from "./formulas.js";
import { type Frame, inRound, type RunBody, report } from "./run.js";

export async function runLoop(loop: LoopProcess, frame: Frame, runBody: RunBody): Promise<void> {
  const { condition, mode, maxIterations, variable } = loop;
  const { results } = frame;
  const vars = results.section("vars");
  const outer = vars.get(variable);
  const isOver = (when: typeof mode): boolean =>
    condition !== undefined && mode === when && holds(condition, results) === (mode === "until");
  const storedLater = [...(frame.storedLater ?? []), ...destinationsOf(loop).map(([, key]) => key)];
  let rounds = 0;
  let ended = isOver("while");
  while (!ended && rounds < maxIterations) {
    report(frame, loop.name, `iteration ${rounds + 1} of at most ${maxIterations}`);
    vars.set(variable, BigInt(rounds));
    await runBody(loop.body, { ...inRound(frame, loop, rounds++), storedLater });
    ended = isOver(mode);
  }
  if (outer === undefined) vars.delete(variable);
  else vars.set(variable, outer);
  results.set("outputs", loop.resultKey, BigInt(rounds));
  if (ended || !condition || !loop.failsAtCap) return;
  throw new HaftError(
    "step_failed",
    `${condition.text} was still ${mode === "while"} after ${plural(rounds, "round")}`,
    {
      hint: 'Raise max_iterations, or set on_max_iterations to "stop".',
    },
  );
}
