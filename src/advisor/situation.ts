import { checkCount, getKey, HaftError, unknownIdError } from "../base/index.js";
import { type StudyRule, study } from "../evidence/index.js";
import type { Tool } from "../tools/index.js";
import { toolsTier } from "./tier.js";

export const OBJECTIVES = ["accuracy", "cost"] as const;
export const PRICES = ["frontier_api", "self_hosted"] as const;
export const STUDY_RULES = ["main", "symmetric", "as_written"] as const satisfies StudyRule[];

/** The tool count and tier at which the study measured each model. */
export const MEASURED_AT = { nTools: 8, tier: 3 } as const;

export interface RecommendOptions {
  /** Any usual name: a hub id, an Ollama tag, a router's id, a GGUF repository or file. */
  model?: string | null;
  /** One of the study's family keys. It overrides the name. */
  family?: string | null;
  /** Billions of parameters. */
  paramsB?: number | null;
  /** They give the count, the tier and real token counts. */
  tools?: readonly Tool[];
  nTools?: number | null;
  /** How complex the schemas are, from 1 to 5. */
  tier?: number | null;
  /** The most tokens that the tool block may take. */
  tokenBudget?: number | null;
  /** The model's window. None is assumed. */
  contextTokens?: number | null;
  objective?: (typeof OBJECTIVES)[number];
  price?: (typeof PRICES)[number];
  rule?: StudyRule;
  protocol?: string | null;
  /** The format ids to rank. The default is the eight core formats. */
  candidates?: readonly string[] | null;
  /** Adds advice on tools that someone else wrote. */
  thirdPartyTools?: boolean;
}

/** The question, with its defaults filled in. */
export interface Situation {
  model: string | null;
  family: string | null;
  params_b: number | null;
  n_tools: number;
  tier: number;
  token_budget: number | null;
  context_tokens: number | null;
  objective: (typeof OBJECTIVES)[number];
  price: (typeof PRICES)[number];
  rule: StudyRule;
  protocol: string | null;
  candidates: string[] | null;
  third_party_tools: boolean;
}

export function readSituation(options: RecommendOptions): Situation {
  const { tools, paramsB = null, protocol = null, candidates } = options;
  if (tools?.length === 0) {
    throw new HaftError("invalid_tools", "there are no tools to choose a format for", {
      hint: "Give at least one, or give a tool count in their place.",
    });
  }
  if (paramsB !== null && !(Number.isFinite(paramsB) && paramsB > 0)) {
    throw new HaftError("invalid_option", `the model's size cannot be ${paramsB}`, {
      hint: "Give billions of parameters, above 0.",
    });
  }
  const protocols = Object.keys(study.protocols.data);
  if (protocol !== null && !protocols.includes(protocol)) {
    throw unknownIdError("protocol", protocol, protocols, { code: "unknown_protocol" });
  }
  return {
    model: options.model ?? null,
    family: options.family ?? null,
    params_b: paramsB,
    n_tools: optionalCount("nTools", options.nTools) ?? tools?.length ?? MEASURED_AT.nTools,
    tier: optionalCount("tier", options.tier) ?? (tools ? toolsTier(tools) : MEASURED_AT.tier),
    token_budget: optionalCount("tokenBudget", options.tokenBudget),
    context_tokens: optionalCount("contextTokens", options.contextTokens),
    objective: choice("objective", options.objective, OBJECTIVES),
    price: choice("price", options.price, PRICES),
    rule: choice("rule", options.rule, STUDY_RULES),
    protocol,
    candidates: candidates?.length ? candidates.map(checkCandidate) : null,
    third_party_tools: options.thirdPartyTools ?? false,
  };
}

export function optionalCount(name: string, value: number | null | undefined): number | null {
  return value === undefined || value === null ? null : checkCount(name, value);
}

/** The first choice is the default. */
function choice<Id extends string>(name: string, value: Id | undefined, choices: readonly [Id, ...Id[]]): Id {
  if (value === undefined || choices.includes(value)) return value ?? choices[0];
  throw unknownIdError(name, value, choices, { code: "invalid_option" });
}

function checkCandidate(id: string): string {
  const row = getKey(study.formats.data, id);
  if (!row) {
    const listing = "Run `haft evidence formats` to list them.";
    throw unknownIdError("format", id, Object.keys(study.formats.data), { code: "unknown_format", listing });
  }
  if (!row.two_stage) return id;
  throw new HaftError("invalid_option", `${id} takes two requests, so it cannot be ranked with other formats`, {
    hint: "Run `haft catalogue` to see whether two stages suit your tools.",
  });
}
