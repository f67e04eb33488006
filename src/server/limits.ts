import { formatCount, HaftError } from "../base/index.js";
import { type Env, setting } from "../system/node.js";
import { ApiError } from "./api-error.js";

const LIMITS = {
  bodyBytes: { value: 8_000_000, variable: "MAX_BODY_BYTES", unit: "bytes" },
  textChars: { value: 1_000_000, variable: "MAX_TEXT_CHARS", unit: "characters" },
  tools: { value: 2000, variable: "MAX_TOOLS", unit: "tools" },
  jobs: { value: 4, variable: "MAX_JOBS", unit: "jobs" },
  abRequests: { value: 20_000, variable: "MAX_AB_REQUESTS", unit: "model requests" },
  calls: { value: 64, variable: "MAX_CALLS", unit: "model calls at once" },
  computeSeconds: { value: 60, variable: "MAX_COMPUTE_SECONDS", unit: "seconds of work" },
} as const;

export type ServerLimits = Record<keyof typeof LIMITS, number>;

/** The defaults, or what the variables set. */
export function readLimits(env: Env): ServerLimits {
  const entries = Object.entries(LIMITS).map(([name, { value, variable }]) => {
    const given = Number(setting(variable, env) ?? value);
    if (Number.isSafeInteger(given) && given > 0) return [name, given];
    throw new HaftError("invalid_option", `HAFT_${variable} (or TOOLFORM_${variable}) is not a positive whole number`, {
      hint: "Correct it or unset it.",
    });
  });
  return Object.fromEntries(entries);
}

export function describeLimit(limits: ServerLimits, name: keyof ServerLimits, subject: string): string {
  const { variable, unit } = LIMITS[name];
  return `${subject} is over the limit of ${formatCount(limits[name])} ${unit}. The server sets it with HAFT_${variable}.`;
}

export function tooLarge(limits: ServerLimits, name: keyof ServerLimits, subject: string): ApiError {
  return new ApiError(413, "payload_too_large", describeLimit(limits, name, subject));
}

export function checkText(limits: ServerLimits, value: unknown, field: string): void {
  if (typeof value !== "string" || value.length <= limits.textChars) return;
  // A surrogate pair is one character.
  if (value.replace(/[\u{10000}-\u{10FFFF}]/gu, "_").length > limits.textChars)
    throw tooLarge(limits, "textChars", field);
}
