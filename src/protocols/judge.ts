import { type Json, stringifyJson } from "../base/index.js";
import {
  coerceArguments,
  renestArguments,
  toValidation,
  type ValidateOptions,
  validateArguments,
} from "../tools/index.js";
import type { Protocol } from "./protocol.js";
import { decodeLiteral } from "./reading/literal.js";
import type { Draft } from "./reading/reading.js";
import type { ParsedCall, Rule } from "./result.js";

export interface JudgeOptions extends ValidateOptions {
  /** Absent when the protocol is unknown. */
  protocol: Protocol | undefined;
  lenient: boolean;
  rule: Rule;
  validate: boolean;
}

export const MOVED_AS_WRITTEN = "a flat argument had to be moved into its object, which as_written does not accept";

const decode = (text: string): Json | undefined => decodeLiteral(text, "python");

/** Turns a call as written into its record: repaired as far as the options allow, then validated. */
export function judge(draft: Draft, position: number, options: JudgeOptions): ParsedCall {
  const { tool } = draft;
  const repairs = [...draft.repairs, ...draft.notes];
  if (!draft.asked && options.protocol) repairs.unshift(`lenient:${draft.syntax.id}`);
  if (tool && tool.name !== draft.name) repairs.push(`renamed:${draft.name}`);
  let args = draft.failure ? {} : (draft.arguments ?? {});
  let reason = draft.failure ?? (tool ? refusal(draft, options) : "unknown tool");

  if (tool && !draft.failure) {
    const renests = options.rule === "symmetric" || draft.syntax.renests === true;
    const conversion = { decode, spell: speller(draft.numbers) };
    const coerced = coerceArguments(tool, args, {
      ...conversion,
      values: renests || options.lenient,
      nullOmits: options.protocol?.nullOmits,
    });
    args = coerced.value;
    for (const repair of coerced.repairs) repairs.push(repair);
    if (renests) {
      const { value, moved, conflicts } = renestArguments(tool, args, conversion);
      args = value;
      if (moved.length > 0 && options.rule !== "symmetric") repairs.push("renested");
      if (moved.length > 0 && options.rule === "as_written") reason ||= MOVED_AS_WRITTEN;
      repairs.push(...moved.map((key) => `renested:${key}`), ...conflicts.map((key) => `conflict:${key}`));
    }
  }

  const checked = tool && !draft.failure && options.validate;
  const validation = checked ? validateArguments(tool, args, options) : toValidation([]);
  if (!tool || draft.failure)
    Object.assign(validation, { ok: false, unknown_tool: !tool && draft.name !== "", n_errors: 1 });
  return {
    name: tool?.name ?? draft.name,
    arguments: args,
    arguments_json: stringifyJson(args),
    resolved_name: tool?.name ?? null,
    normalized_arguments: tool && !draft.failure ? args : null,
    valid: validation.ok && reason === "",
    validation,
    repairs,
    accepted: reason === "",
    reason,
    position,
  };
}

function refusal(draft: Draft, { protocol, lenient }: JudgeOptions): string {
  if (!lenient && draft.repairs.length > 0)
    return `malformed call: ${draft.repairs.join(", ")} (lenient parsing repairs this)`;
  return protocol?.refuses?.(draft.arguments ?? {}) ?? "";
}

/** How a number was written. With both 2.1 and 2.10 in one call, there is no telling which is meant. */
function speller(literals: readonly string[]): (value: number) => string | undefined {
  let spellings: Map<number, string | undefined> | undefined;
  return (value) => {
    if (!spellings) {
      spellings = new Map();
      for (const literal of new Set(literals))
        spellings.set(Number(literal), spellings.has(Number(literal)) ? undefined : literal);
    }
    return spellings.has(value) ? spellings.get(value) : String(value);
  };
}
