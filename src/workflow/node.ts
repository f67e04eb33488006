export { checkWorkflow, type WorkflowCheck } from "./check-workflow.js";
export type { OutlineEntry, WorkflowDescription } from "./describe.js";
export { GUARD_LEVELS } from "./document/read-document.js";
export { initWorkspace } from "./init.js";

export type { RunDetails, RunSummary } from "./journal/runs.js";
export { MEMBER_KINDS, type MemberKind, setupError, type WorkspaceOptions } from "./layout.js";
export { toMermaid } from "./mermaid.js";
export type { Connections, Failure, Inputs, RunEvent, RunOptions } from "./options.js";
export type { AdapterContext, SinkAdapter, SourceAdapter } from "./plugins/adapters.js";
export type { OpenTools } from "./plugins/open-plugin.js";
export { MAP_ITEMS, queuedMaps } from "./queued/send-map.js";
export { serveMaps } from "./queued/serve-maps.js";
export { type FinishedRun, runWorkflow } from "./run-workflow.js";
export { readValue, writeValue } from "./values/json-text.js";
export { lengthOf } from "./values/python-text.js";
export { type Dict, isDict } from "./values/value.js";
export { openModuleTools, type WorkflowResult, Workspace } from "./workspace.js";
