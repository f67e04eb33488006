/** The shapes of the study's files. Accuracies and shares are percentages; differences are points. */

export interface Table<Data> {
  name: string;
  /** The study's tables. `export:` figures pool other runs, and cannot be compared with `paper:` ones. */
  source: string[];
  conditions: Record<string, string | number>;
  data: Data;
}

/** How strictly the study graded a reply. */
export type StudyRule = "main" | "symmetric" | "as_written";

type ByFormat<Value> = Record<string, Value>;

/** `[low, high]`. */
type Interval = number[];

interface Difference {
  value: number;
  interval: Interval | null;
}

export interface Fact {
  id: string;
  label: string;
  value: number;
  unit: string;
  interval: Interval | null;
  source: string;
}

export interface FormatRow {
  id: string;
  family: string;
  default_protocol: string;
  novel: boolean;
  supports_nesting: boolean;
  supports_enum: boolean;
  supports_constraints: boolean;
  supports_optional: boolean;
  supports_returns: boolean;
  lossy: boolean;
  compressed: boolean;
  tags: string[];
  core: boolean;
  two_stage: boolean;
  in_study: boolean;
  measured: {
    call_exact: number;
    tool_correct: number;
    schema_valid: number;
    parse_strict: number;
    format_compliant: number;
    mean_schema_tokens: number;
    acc_per_1k_tokens: number;
    n_cells: number;
  } | null;
}

export interface ProtocolRow {
  id: string;
  novel: boolean;
  supports_parallel: boolean;
  structured: boolean;
  tags: string[];
  in_crossing: boolean;
}

export interface CoreRow extends Record<StudyRule, number> {
  format_id: string;
  /** The format's default protocol. */
  protocol_id: string;
  minus_json_main: Difference | null;
  real_accuracy: number;
}

/** An open family (`kind` is "open"), or an anchor: one hosted model at one reasoning effort. */
export interface FamilyRow {
  label: string;
  family: string | null;
  kind: string;
  effort: string | null;
  checkpoints: number;
  params_range: number[] | null;
  accuracy: ByFormat<number>;
  mean: number;
  spread: number;
  best_format: string;
}

export interface CheckpointRow {
  id: string;
  family: string;
  params_b: number;
  accuracy: ByFormat<number>;
  mean: number;
  spread: number;
  best_format: string;
}

interface CostRow {
  format_id: string;
  accuracy: number;
  schema: number;
  prompt: number;
  completion: number;
}

/** Relative prices for a million tokens; not money. */
interface Prices {
  input_per_m: number;
  cached_input_per_m: number;
  output_per_m: number;
  schema_cached: boolean;
}

export interface ZooModel {
  id: string;
  family: string;
  params_b: number | null;
  kind: string;
  open: boolean;
  /** A setting of the study's runs, not the model's context window. */
  max_model_len: number;
  in_study: boolean;
}

export interface Study {
  facts: Table<Fact[]>;
  formats: Table<ByFormat<FormatRow>>;
  protocols: Table<Record<string, ProtocolRow>>;
  core_main: Table<{ rows: CoreRow[] }>;
  families: Table<{ rows: FamilyRow[]; checkpoints: CheckpointRow[] }>;
  protocol_crossing: Table<{
    protocols: string[];
    rules: Record<StudyRule, { cells: ByFormat<Record<string, number>>; col_mean: Record<string, number> }>;
  }>;
  tool_count: Table<{
    counts: number[];
    accuracy: ByFormat<number[]>;
    overall: { n_tools: number; strict: number; empty: number }[];
    retrieval: { method: string; shown: number; panel: number; accuracy: number; gain: number | null }[];
  }>;
  tiers: Table<{ tiers: number[]; accuracy: ByFormat<number[]>; definitions: Record<string, string | number>[] }>;
  cost: Table<{ rows: CostRow[]; prices: Record<"frontier_api" | "self_hosted", Prices> }>;
  disclosure: Table<{ second_design: { n_tools: number; arm: string; minus_json: Difference }[] }>;
  injection: Table<{ formats: { format_id: string; hijack: number }[] }>;
  ladder: Table<{ rungs: { format_id: string; accuracy: number }[] }>;
  selection: Table<{ mean: Record<string, number> }>;
  zoo: Table<{
    models: ZooModel[];
    families: Record<string, { label: string | null; n_models: number }>;
    /** `[regular expression, family]`, in the order to try them. */
    patterns: string[][];
    aliases: Record<string, string>;
  }>;
  surface: Table<{
    form: string;
    complexity_by_tier: Record<string, number>;
    fits: ByFormat<{ params: Record<"a" | "b" | "gamma" | "delta" | "q", number> }>;
    heldout_r2: number;
    token_cost_per_tool: ByFormat<number>;
  }>;
}

export interface Manifest {
  evidence_version: string;
  built_at: string;
  toolform_version: string;
  files: { name: string; path: string; sha256: string; bytes: number; source: string[] }[];
}
