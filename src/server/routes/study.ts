import * as z from "zod";
import { listFacts, study } from "../../evidence/index.js";
import { yesNo } from "../fields.js";
import { served } from "../route.js";
import { formatEntry, formatSample, protocolEntry } from "./entries.js";
import { evidenceFile, evidenceManifest } from "./evidence-files.js";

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
    serve: evidenceManifest,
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
