import * as z from "zod";
import { describeError, estimateTokens } from "../../base/index.js";
import { type FormatRow, getEvidence, listEvidence, listFacts, type ProtocolRow, study } from "../../evidence/index.js";
import { getFormat, renderBlock } from "../../formats/index.js";
import { getProtocol } from "../../protocols/index.js";
import { readTools } from "../../tools/index.js";
import { ApiError } from "../api-error.js";
import { yesNo } from "../fields.js";
import { served } from "../route.js";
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

function formatEntry(id: string): FormatEntry {
  const { name = id, summary = "", origin = null } = getFormat(id);
  const row = study.formats.data[id] as FormatRow;
  const provenance = { source: "export:format_leaderboard", ...study.formats.conditions };
  const measured = row.measured && { ...provenance, ...row.measured };
  return { ...row, name, description: summary, real_world_origin: origin, measured };
}

function formatSample(id: string): FormatSample {
  const format = getFormat(id);
  const text = renderBlock(readTools(EXAMPLE_TOOLS), { format });
  return {
    text,
    instructions: getProtocol(format.defaultProtocol).instruction,
    tokens_estimate: estimateTokens(text.length),
    ...(format.twoStage && { note: "This is the menu of a two-stage format. See /catalogue/two-stage/prompt." }),
  };
}

function protocolEntry(row: ProtocolRow): ProtocolEntry {
  return { ...row, name: row.id, description: getProtocol(row.id).summary, real_world_origin: null };
}

function evidenceFile(name: string): unknown {
  try {
    return name === "manifest" ? listEvidence() : getEvidence(name);
  } catch (error) {
    throw new ApiError(404, "not_found", describeError(error));
  }
}

export const studyRoutes = [
  served({
    id: "listFormats",
    method: "GET",
    path: "/formats",
    summary: "List the formats",
    fields: z.object({ core: yesNo.optional(), family: z.string().optional(), in_study: yesNo.optional() }),
    serve({ core, family, in_study }) {
      const all = Object.keys(study.formats.data).map(formatEntry);
      const formats = all.filter(
        (row) =>
          row.core === (core ?? row.core) &&
          row.family === (family || row.family) &&
          row.in_study === (in_study ?? row.in_study),
      );
      return { formats, count_in_study: all.filter((row) => row.in_study).length, count_registered: all.length };
    },
  }),
  served({
    id: "getFormat",
    method: "GET",
    path: "/formats/{id}",
    summary: "Describe a format, with a sample",
    serve: (_, { parameter }) => ({ ...formatEntry(parameter), sample: formatSample(parameter) }),
  }),
  served({
    id: "listProtocols",
    method: "GET",
    path: "/protocols",
    summary: "List the protocols",
    serve: () => ({ protocols: Object.values(study.protocols.data).map(protocolEntry) }),
  }),
  served({
    id: "listModels",
    method: "GET",
    path: "/models",
    summary: "List the study's models and their families",
    serve: () => study.zoo.data,
  }),
  served({
    id: "listEvidence",
    method: "GET",
    path: "/evidence",
    summary: "List the study's tables",
    serve: listEvidence,
  }),
  served({
    id: "getEvidence",
    method: "GET",
    path: "/evidence/{name}",
    summary: "Give one of the study's tables",
    serve: (_, { parameter }) => evidenceFile(parameter),
  }),
  served({
    id: "listFacts",
    method: "GET",
    path: "/facts",
    summary: "List the study's headline figures",
    serve: () => ({ facts: listFacts() }),
  }),
];
