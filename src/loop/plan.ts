import {
  chooseFormat,
  describeProfile,
  type JudgementSettings,
  type Profile,
  type Recommendation,
  recommend,
} from "../advisor/index.js";
import { HaftError } from "../base/index.js";
import { study } from "../evidence/index.js";
import { type Format, getFormat, type PromptOptions, render, systemPrompt } from "../formats/index.js";
import type { Model, ModelRequest } from "../models/index.js";
import { getProtocol, type Protocol, type Rule } from "../protocols/index.js";
import type { Tool, ValidateOptions } from "../tools/index.js";
import { type Aid, checkAids } from "./aids.js";
import { type Constraint, chooseConstraint, SCHEMA_PROTOCOL, takesOnlySchema } from "./constraint.js";
import { remembered } from "./remembered.js";
import { shippedChoice, shippedJudgement } from "./shipped-choices.js";

export interface TurnOptions extends PromptOptions, ValidateOptions {
  model: Model;
  tools: readonly Tool[];
  /** How the tools are shown. `auto` asks the advisor. */
  format?: string | Format;
  /** How calls are written. `native` uses the endpoint's own tool calling. */
  protocol?: string | Protocol;
  /** What `ab-test` measured on this model. It is used when no format or protocol is given. */
  profile?: Profile;
  /** How to judge this model's calls, in place of what the profile says. */
  judgement?: JudgementSettings;
  /** Aids to switch off. */
  without?: readonly Aid[];
  /** Reads only the asked protocol and repairs nothing. */
  strict?: boolean;
  rule?: Rule;
  /** The most tokens in one reply. The default is 1,024. */
  maxTokens?: number;
  /** The default is 0. */
  temperature?: number;
  thinking?: boolean;
  /** Replaces `maxTokens` and `temperature` and their defaults: what it leaves out is left to the server. */
  sampling?: Pick<
    ModelRequest,
    "maxTokens" | "temperature" | "stop" | "jsonSchema" | "grammar" | "extraBody" | "retries"
  >;
  /** Whether the model may, must not or must call. In `call`, a demand for a call holds until one has run. */
  toolChoice?: ModelRequest["toolChoice"];
  /** False accepts only the first call of a reply. */
  parallelCalls?: boolean;
  /** False leaves the length of the answer after a tool's result to the caller's own instructions. */
  briefAnswer?: boolean;
  /** The window in tokens, in place of what the model reports. */
  contextWindow?: number;
  signal?: AbortSignal;
}

/** How the tools will be shown and the calls read, and why. */
export interface Choice {
  /** Null under `native`, where the endpoint shows the tools. */
  format_id: string | null;
  protocol_id: string;
  chosen_by: "options" | "profile" | "native" | "haft" | "advisor";
  /** The same in words. */
  reason: string;
  constraint: Constraint;
}

/** All that stays the same from one request to the next, so that the prompt's prefix does too. */
export interface TurnPlan {
  options: TurnOptions;
  choice: Choice;
  protocol: Protocol;
  system: string;
  contextWindow: number | undefined;
  /** Undefined if no step of it is on. */
  judgement: JudgementSettings | undefined;
  asksLogprobs: boolean;
  warnings: string[];
}

interface Picked {
  format: string | Format | undefined;
  protocol: string | Protocol | undefined;
  by: Choice["chosen_by"];
  reason: string;
}

export async function planTurn(options: TurnOptions): Promise<TurnPlan> {
  const { model, tools, persona, trustLine, nullClause, signal } = options;
  // A mistyped id must fail before any request is made.
  if (options.format !== undefined && options.format !== "auto") getFormat(options.format);
  if (options.protocol !== undefined) getProtocol(options.protocol);
  checkAids(options.without);
  const contextWindow = options.contextWindow ?? (await model.contextWindow({ signal }));
  const picked = await pick(options, contextWindow);
  const protocol = getProtocol(picked.protocol ?? getFormat(picked.format ?? "json_schema_openai").defaultProtocol);
  const prompt = { persona, trustLine, nullClause };
  const judgement = judgementFor(options);
  const wantsLogprobs =
    !isNative(protocol) && tools.length > 0 && (judgement || !options.without?.includes("confidence"));
  const asksLogprobs = Boolean(wantsLogprobs) && (await model.supports("logprobs", { signal }));
  const plan = { options, protocol, contextWindow, judgement, asksLogprobs };
  const constraint = await chooseConstraint(options, protocol);
  const choice = { protocol_id: protocol.id, chosen_by: picked.by, reason: picked.reason, constraint };
  if (isNative(protocol) || tools.length === 0) {
    const system = tools.length === 0 ? "" : systemPrompt(prompt);
    return { ...plan, choice: { format_id: null, ...choice }, system, warnings: [] };
  }
  const format = picked.format ?? "json_schema_openai";
  const key = ["render", format, picked.protocol, persona, trustLine, nullClause];
  const rendered = remembered(tools, key, () => render(tools, { ...prompt, format, protocol }));
  return {
    ...plan,
    choice: { format_id: rendered.format_id, ...choice },
    system: rendered.system_prompt,
    warnings: rendered.warnings,
  };
}

/** Why this format and protocol, unless the caller named them. Where the advisor chose, its figures for the pair come too. */
export function explainChoice({
  choice,
  options,
  contextWindow,
}: TurnPlan): (Choice & Partial<Omit<Recommendation, keyof Choice>>) | null {
  if (choice.chosen_by !== "advisor" || choice.format_id === null)
    return choice.chosen_by === "options" ? null : choice;
  const { model, tools } = options;
  const pair = { candidates: [choice.format_id], protocol: choice.protocol_id };
  const isStudied = Object.hasOwn(study.protocols.data, choice.protocol_id);
  const key = ["explain", model.id, choice.format_id, choice.protocol_id, contextWindow];
  const advise = (): Recommendation => recommend({ model: model.id, tools, contextTokens: contextWindow, ...pair });
  return { ...(isStudied && remembered(tools, key, advise)), ...choice };
}

export function isNative(protocol: Protocol): boolean {
  return protocol.id === "native";
}

/** Thresholds belong to one model, so one with no profile is not judged. */
function judgementFor({ model, judgement, profile, strict, without = [] }: TurnOptions): JudgementSettings | undefined {
  const settings =
    judgement ?? (profile?.model === model.id ? profile.judgement : undefined) ?? shippedJudgement(model.id);
  if (!settings || strict) return undefined;
  const fit = without.includes("fit") ? null : settings.fit;
  const optional = without.includes("optional") ? null : settings.optional;
  const further = settings.further && !without.includes("further");
  return fit || optional || further ? { fit, optional, further } : undefined;
}

async function pick(options: TurnOptions, contextTokens: number | undefined): Promise<Picked> {
  const { model, tools, format, protocol, profile, signal } = options;
  const asked = protocol === undefined ? undefined : getProtocol(protocol);
  if (asked && isNative(asked)) return { format: undefined, protocol, by: "options", reason: "as asked" };
  if (format !== undefined && format !== "auto") return { format, protocol, by: "options", reason: "as asked" };
  if (format === undefined && !asked) {
    if (profile) checkProfile(profile, model);
    // The same model may be served elsewhere without tool calling.
    if (profile && (profile.protocol !== "native" || (await model.supports("native_tools", { signal })))) {
      return {
        format: profile.format ?? undefined,
        protocol: profile.protocol,
        by: "profile",
        reason: describeProfile(profile),
      };
    }
    if (tools.length > 0 && (await model.supports("native_tools", { signal }))) {
      return {
        format: undefined,
        protocol: "native",
        by: "native",
        reason: "the endpoint has tool calling of its own",
      };
    }
    const shipped = shippedChoice(model.id);
    if (shipped) return { ...shipped, by: "haft", reason: "Haft's own choice for this model" };
  }
  // The advisor knows only the study's protocols.
  const studied = asked && Object.hasOwn(study.protocols.data, asked.id) ? asked.id : undefined;
  const advised = remembered(tools, ["advice", model.id, studied, contextTokens], () =>
    chooseFormat(model.id, tools, { protocol: studied, contextTokens }),
  );
  const isOpen = protocol === undefined && format === undefined;
  const written = isOpen && (await takesOnlySchema(options)) ? SCHEMA_PROTOCOL : (protocol ?? advised.protocol);
  return { format: advised.format, protocol: written, by: "advisor", reason: "from the advisor" };
}

function checkProfile(profile: Profile, model: Model): void {
  if (profile.model === model.id) return;
  throw new HaftError("invalid_option", `the profile is for ${profile.model}, not for ${model.id}`, {
    hint: "A measurement holds for one model: make another with `haft ab-test --save`.",
  });
}
