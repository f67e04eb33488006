export { type Credential, findCredentials, maskCredentials, mayShowCredential } from "./credentials.js";
export { JOURNAL_FORMAT_VERSION } from "./journal-format.js";
export { toPlainData } from "./plain-data.js";
export { type ReadTraceOptions, readTrace, type TraceContents } from "./read-trace.js";
export { TRACE_FORMATS, type TraceFormat } from "./registry.js";
export { differences, formatDifferences } from "./request-diff.js";
export { createTrace, type Trace, type TraceCall, type TracedRun, traceOfRun } from "./trace.js";
