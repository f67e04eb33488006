import { estimateTokens } from "../../base/index.js";
import { type FormatRow, type ProtocolRow, study } from "../../evidence/index.js";
import { getFormat, renderBlock } from "../../formats/index.js";
import { getProtocol } from "../../protocols/index.js";
import { readTools } from "../../tools/index.js";
import { EXAMPLE_TOOLS } from "./examples.js";

interface Named {
  name: string;
  description: string;
  real_world_origin: string | null;
}

export type FormatEntry = Named & FormatRow;
export type ProtocolEntry = Named & ProtocolRow;

export interface FormatSample {
  text: string;
  instructions: string;
  tokens_estimate: number;
  note?: string;
}

export function formatEntry(id: string): FormatEntry {
  const { name = id, summary = "", origin = null } = getFormat(id);
  const row = study.formats.data[id] as FormatRow;
  const provenance = { source: "export:format_leaderboard", ...study.formats.conditions };
  const measured = row.measured && { ...provenance, ...row.measured };
  return { ...row, name, description: summary, real_world_origin: origin, measured };
}

export function formatSample(id: string): FormatSample {
  const format = getFormat(id);
  const text = renderBlock(readTools(EXAMPLE_TOOLS), { format });
  return {
    text,
    instructions: getProtocol(format.defaultProtocol).instruction,
    tokens_estimate: estimateTokens(text.length),
    ...(format.twoStage && { note: "This is the menu of a two-stage format. See /catalogue/two-stage/prompt." }),
  };
}

export function protocolEntry(row: ProtocolRow): ProtocolEntry {
  return { ...row, name: row.id, description: getProtocol(row.id).summary, real_world_origin: null };
}
