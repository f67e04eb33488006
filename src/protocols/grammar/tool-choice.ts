import { HaftError, unknownIdError } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";

const MODES = ["auto", "required", "none"] as const;

export interface CallChoice {
  /** `auto`, the default, also allows prose and no call. `required` and a name allow only calls, and `none` only prose. */
  toolChoice?: (typeof MODES)[number] | { name: string };
  /** False allows at most one call. */
  parallelCalls?: boolean;
}

export function mustCall({ toolChoice = "auto" }: CallChoice): boolean {
  return toolChoice !== "auto" && toolChoice !== "none";
}

/** The tools that the choice leaves. Throws for a choice that is not known. */
export function callableTools(tools: readonly Tool[], { toolChoice = "auto" }: CallChoice): readonly Tool[] {
  if (typeof toolChoice === "string") {
    if (!MODES.includes(toolChoice)) throw unknownIdError("tool choice", toolChoice, MODES);
    return toolChoice === "none" ? [] : tools;
  }
  const names = tools.map(({ name }) => name);
  if (!names.includes(toolChoice.name)) {
    throw unknownIdError("tool", toolChoice.name, names, { listing: "The tool choice must name one of the tools." });
  }
  return tools.filter(({ name }) => name === toolChoice.name);
}

export function noValidCallError({ toolChoice }: CallChoice): HaftError {
  const subject = typeof toolChoice === "object" ? toolChoice.name : "any tool";
  return new HaftError("invalid_option", `a call is required, but no valid call to ${subject} can be written`, {
    hint: "Give at least one tool, and check that some value satisfies each required parameter.",
  });
}
