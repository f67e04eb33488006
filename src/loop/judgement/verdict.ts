import { FIT_SIGNALS, type JudgementSettings } from "../../advisor/index.js";
import { type JsonObject, stringifyJson } from "../../base/index.js";
import type { ParsedCall } from "../../protocols/index.js";
import { validateArguments } from "../../tools/index.js";
import type { Observation } from "./observe.js";
import type { Signals } from "./signals.js";

type Fit = NonNullable<JudgementSettings["fit"]>;

/** The probability that a call is wanted, given its signals and the model's own answer. */
export function chanceOfWanted(
  { bias, weights }: Pick<Fit, "bias" | "weights">,
  signals: Signals,
  fits: number,
): number {
  const known = { ...signals, fits };
  return 1 / (1 + Math.exp(-FIT_SIGNALS.reduce((sum, name) => sum + weights[name] * known[name], bias)));
}

/** Whether the model's answer could change the verdict, and so is worth a request. */
export function isInDoubt(fit: Fit, signals: Signals): boolean {
  return chanceOfWanted(fit, signals, fit.least_fits) < fit.withhold_below;
}

/** The call as it stands, without unrequested arguments, or withheld. `fits` is left out if the model was not asked. */
export function verdictOn(observation: Observation, fits: number | undefined, settings: JudgementSettings): ParsedCall {
  const { call, signals, addsNothing } = observation;
  const { fit, optional, further } = settings;
  if (further && addsNothing) {
    return withheld(call, "further", "it takes nothing from the request that an earlier call has not");
  }
  const wanted = fit && fits !== undefined ? chanceOfWanted(fit, signals, fits) : 1;
  if (fit && wanted < fit.withhold_below) {
    const chance = `a ${Math.round(wanted * 100)}% chance that it does`;
    return withheld(call, "fit", `the tool does not seem to do what the request asks (${chance})`);
  }
  return optional ? withoutUnrequested(observation, optional.keep_from) : call;
}

function withheld(call: ParsedCall, by: NonNullable<ParsedCall["withheld_by"]>, reason: string): ParsedCall {
  return { ...call, accepted: false, withheld_by: by, reason: `withheld: ${reason}` };
}

function withoutUnrequested({ call, tool, unrequested }: Observation, keepFrom: number): ParsedCall {
  const dropped = unrequested.filter(({ probability }) => probability < keepFrom).map(({ name }) => name);
  if (dropped.length === 0) return call;
  const args: JsonObject = Object.fromEntries(Object.entries(call.arguments).filter(([key]) => !dropped.includes(key)));
  const validation = validateArguments(tool, args, { undeclared: call.valid ? "allow" : undefined });
  // A schema may need one of several optional arguments.
  if (call.valid && !validation.ok) return call;
  return {
    ...call,
    arguments: args,
    arguments_json: stringifyJson(args),
    normalized_arguments: args,
    valid: validation.ok,
    validation,
    repairs: [...call.repairs, ...dropped.map((name) => `unrequested_argument:${name}`)],
  };
}
