import { isHaftError } from "../base/index.js";
import { failureReason } from "../models/index.js";
import { isNative, type TurnOptions, type TurnPlan } from "./plan.js";

export interface Fallback extends Pick<TurnOptions, "format" | "protocol" | "without"> {
  cause: string;
}

/** Another way to ask, when the server cannot take the one that Haft chose. The caller's own choice is never replaced. */
export function fallbackAfter(error: unknown, plan: TurnPlan, asked: TurnOptions): Fallback | undefined {
  if (plan.choice.constraint && isHaftError(error) && error.code === "endpoint_refused" && !failureReason(error)) {
    const without = [...(asked.without ?? []), "grammar" as const];
    return {
      without,
      cause: `the server refused the ${plan.choice.constraint === "grammar" ? "grammar" : "reply's schema"}`,
    };
  }
  if (asked.protocol !== undefined) return undefined;
  const reason = failureReason(error);
  if (reason === "tools_refused" && isNative(plan.protocol))
    return { format: "auto", cause: "the server refused native tools" };
  if (reason !== "tool_parser_failed") return undefined;
  // No model family writes its native calls in either of these, so no server looks for their markers.
  const protocol = plan.protocol.id === "xml_generic_call" ? "yaml_call" : "xml_generic_call";
  return {
    format: asked.format ?? plan.choice.format_id ?? "auto",
    protocol,
    cause: `the server's own tool parser failed under ${plan.protocol.id}`,
  };
}
