import { describeError, mapValues } from "../../base/index.js";
import {
  type EvidenceList,
  type EvidenceTable,
  getEvidence,
  listEvidence,
  listFacts,
  type Study,
  study,
} from "../../evidence/index.js";
import { ApiError } from "../api-error.js";
import { formatEntry, protocolEntry } from "./entries.js";

export interface EvidenceManifest extends Omit<EvidenceList, "sources"> {
  /** The study's own files are not shipped, so they have no hash here. */
  sources: { path: string; sha256: null }[];
}

export function evidenceManifest(): EvidenceManifest {
  const list = listEvidence();
  return { ...list, sources: list.sources.map((path) => ({ path, sha256: null })) };
}

export function evidenceFile(name: string): EvidenceTable | EvidenceManifest {
  if (name === "manifest") return evidenceManifest();
  try {
    const table = getEvidence(name);
    return { ...table, data: WITH_LABELS[name]?.() ?? table.data };
  } catch (error) {
    throw new ApiError(404, "not_found", describeError(error));
  }
}

const RUNGS: Record<string, string> = {
  names_only: "only the tools' names",
  json_names_params: "the names of tools and parameters",
  json_minimal: "names, types, enums, nesting and what is required at the top",
  json_schema_openai: "the whole schema, with descriptions",
};

function familyLabel(family: string): string {
  return study.families.data.rows.find((row) => row.family === family)?.label ?? family;
}

/** toolform's clients read labels and second copies that the shipped tables leave out. They follow from the rest. */
const WITH_LABELS: Record<string, () => unknown> = {
  facts: listFacts,
  formats: () => mapValues(study.formats.data, ({ id }) => formatEntry(id)),
  protocols: () => mapValues(study.protocols.data, protocolEntry),
  core_main() {
    const { data, conditions } = study.core_main;
    const column = (rule: "main" | "symmetric" | "as_written"): object =>
      Object.fromEntries(data.rows.map((row) => [row.format_id, row[rule]]));
    const by_rule = { main: column("main"), symmetric: column("symmetric"), as_written: column("as_written") };
    return { ...data, by_rule, conditions };
  },
  families() {
    const { rows, checkpoints } = study.families.data;
    return {
      rows: rows.map((row) => ({ ...row, params: row.params_range && [...new Set(row.params_range)].join("-") })),
      checkpoints: checkpoints.map((row) => ({ ...row, family_label: familyLabel(row.family) })),
    };
  },
  protocol_crossing() {
    const { data, conditions } = study.protocol_crossing;
    return { ...data, checkpoints: conditions.checkpoints };
  },
  tool_count() {
    const { data } = study.tool_count;
    const retrieval = data.retrieval.map((row) => ({
      ...row,
      label: row.method === "none" ? `all ${row.shown}` : `the best ${row.shown} by ${row.method}`,
    }));
    return { ...data, retrieval };
  },
  tiers() {
    const { data } = study.tiers;
    const described = data.definitions.map(({ tier, name, ...budget }) => {
      const parts = Object.entries(budget).map(([what, most]) => `${what} ${most}`);
      return [tier, `${name}: ${parts.join(", ")}`];
    });
    return { ...data, definitions: Object.fromEntries(described), budgets: data.definitions };
  },
  selection() {
    const data = study.selection.data as Study["selection"]["data"] & { rows: { family: string }[] };
    return { ...data, rows: data.rows.map((row) => ({ ...row, family_label: familyLabel(row.family) })) };
  },
  ladder() {
    const data = study.ladder.data as Study["ladder"]["data"] & { components: Record<string, boolean>[] };
    const state = (on?: boolean): string => (on ? "on" : "off");
    return {
      ...data,
      rungs: data.rungs.map((row) => ({ ...row, shows: RUNGS[row.format_id] })),
      components: data.components.map((row) => ({
        ...row,
        setting: `descriptions ${state(row.descriptions)}, constraints ${state(row.constraints)}`,
      })),
    };
  },
};
