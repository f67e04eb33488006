import { createProfile, describeProfile, type JudgementSettings, type ProfileInput } from "../advisor/index.js";
import { saveProfile } from "../advisor/node.js";
import { errorMessage, isHaftError } from "../base/index.js";
import { type AbTestPlan, type AbTestReport, bestProfile, calibrateJudgement } from "../measure/index.js";
import type { Io } from "./io.js";
import { createProgress } from "./progress.js";

interface Flags {
  noCalibration: boolean;
  json: boolean;
}

/** Saves a run's best arm as the model's profile. Returns the path, if there was anything to save. */
export async function saveBest(report: AbTestReport, plan: AbTestPlan, flags: Flags, io: Io): Promise<string | null> {
  const best = bestProfile(report);
  if (!best) {
    io.warn(`no profile was saved, as this run ${report.interrupted ? "was interrupted" : "found no arm to prefer"}`);
    return null;
  }
  const judgement = flags.noCalibration ? undefined : await calibrate(plan, best, flags, io);
  const path = await saveProfile({ ...best, judgement, endpoint: plan.settings.endpoint });
  io.note(`Saved ${describeProfile(createProfile(best))} to ${path}`);
  const [leader] = report.scores;
  if (best.format !== leader?.format_id || best.protocol !== leader?.protocol_id) {
    io.note(`It scored the same as ${leader?.arm}, with fewer tokens.`);
  }
  if (judgement) {
    const kept = Object.entries(judgement).flatMap(([name, setting]) => (setting ? name : []));
    io.note(
      kept.length > 0 ? `Calls will be judged by: ${kept.join(", ")}.` : "No step of judgement helped this model.",
    );
  }
  return path;
}

/** The measurement is worth keeping even if this fails or is interrupted. */
async function calibrate(
  plan: AbTestPlan,
  best: ProfileInput,
  flags: Flags,
  io: Io,
): Promise<JudgementSettings | undefined> {
  const signal = io.interruption();
  const progress = flags.json ? undefined : createProgress(io.stderr, "calibrating");
  try {
    return await calibrateJudgement(plan, best, { signal, onProgress: progress?.update });
  } catch (error) {
    if (!isHaftError(error) && !signal.aborted) throw error;
    io.warn(`judgement was not calibrated: ${errorMessage(error)}`);
    return undefined;
  } finally {
    progress?.finish();
  }
}
