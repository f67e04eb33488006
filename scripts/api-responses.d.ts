// What each route answers, under the route's id. The build reads these as tools, which turns the types into schemas.
import type { CataloguePlan, MenuMessage, Recommendation, Retrieval } from "../src/advisor/index.js";
import type { Json, JsonObject } from "../src/base/index.js";
import type { EvidenceTable, FactRecord, Study } from "../src/evidence/index.js";
import type { FormatComparisonRow, RenderResult } from "../src/formats/index.js";
import type { CallResult } from "../src/loop/index.js";
import type { AbTestJob } from "../src/measure/node.js";
import type { ParseResult } from "../src/protocols/index.js";
import type { Evaluation } from "../src/score/index.js";
import type { SearchResult } from "../src/search/index.js";
import type { ErrorBody } from "../src/server/exchange.js";
import type { Health } from "../src/server/routes/about.js";
import type { FormatEntry, FormatSample, ProtocolEntry } from "../src/server/routes/entries.js";
import type { EvidenceManifest } from "../src/server/routes/evidence-files.js";
import type { Guarded } from "../src/server/routes/guard.js";
import type { LoadedTools } from "../src/server/routes/tools.js";

type Selection = Retrieval & { tools: JsonObject[] };

export function error(): ErrorBody;

export function render(): RenderResult;
export function compareFormats(): { rows: FormatComparisonRow[] };
export function parse(): ParseResult;
export function call(): CallResult;
export function loadTools(): LoadedTools;
export function exportTools(): { to: string; payload: Json; warnings: string[] };

export function search(): SearchResult;
export function planCatalogue(): Omit<CataloguePlan, "ranking" | "retrieval"> & { retrieval: Selection | null };
export function retrieveTools(): Selection;
export function menuPrompt(): { messages: MenuMessage[]; tokens_estimate: number; selection_format: string };
export function guard(): Guarded;
export function evaluate(): Evaluation;

export function recommend(): Recommendation;
export function startAbTest(): { job_id: string; status: "queued"; total: number; warnings: string[] };
export function listAbTests(): { jobs: Omit<AbTestJob, "result" | "partial">[] };
export function getAbTest(): AbTestJob;
export function cancelAbTest(): AbTestJob;
export function listFormats(): { formats: FormatEntry[]; count_in_study: number; count_registered: number };
export function getFormat(): FormatEntry & { sample: FormatSample };
export function listProtocols(): { protocols: ProtocolEntry[] };
export function listModels(): Study["zoo"]["data"];
export function listEvidence(): EvidenceManifest;
export function getEvidence(): EvidenceTable | EvidenceManifest;
export function listFacts(): { facts: FactRecord[] };

export function getHealth(): Health;
export function getVersion(): { framework: string; evidence: string; node: string; python: string };
