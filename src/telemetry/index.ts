export { traceCall, traceStream } from "./trace-call.js";
export { traceModel } from "./trace-model.js";
export { traceTools } from "./trace-tools.js";
export { inSpan, SPAN_KIND, type Telemetry, type Tracer } from "./tracer.js";
