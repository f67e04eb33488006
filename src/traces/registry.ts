import { aiSdk } from "./readers/ai-sdk.js";
import { anthropic } from "./readers/anthropic.js";
import { custom } from "./readers/custom.js";
import { gemini } from "./readers/gemini.js";
import { haft } from "./readers/haft.js";
import { journal } from "./readers/journal.js";
import { langchain } from "./readers/langchain.js";
import { mcp } from "./readers/mcp.js";
import { openai } from "./readers/openai.js";
import { otel } from "./readers/otel.js";
import { pydanticAi } from "./readers/pydantic-ai.js";

/** Each record goes to the first reader that knows it, so the formats with the plainest marks come first. */
export const TRACE_READERS = [
  haft,
  journal,
  mcp,
  otel,
  langchain,
  pydanticAi,
  gemini,
  aiSdk,
  anthropic,
  openai,
  custom,
] as const;

export type TraceFormat = (typeof TRACE_READERS)[number]["id"];

export const TRACE_FORMATS: readonly TraceFormat[] = TRACE_READERS.map(({ id }) => id);
