export { applyGuard, cleanTools, type GuardOptions, type GuardResult, guardTools, stripFloor } from "./guard-tools.js";
export { escapeInvisible, showInvisible } from "./hidden-text.js";
export {
  acceptFindings,
  compareWithLock,
  EMPTY_LOCK,
  enforceLock,
  type LockChange,
  type LockOptions,
  pinTools,
  readLock,
  type ToolLock,
} from "./lock.js";
export { instructionsOwner } from "./origin.js";
export type { GuardAction, GuardReport } from "./report.js";
export { atLeast, type RuleId, SEVERITIES, type Severity } from "./rules.js";
export { type SarifOptions, toSarif } from "./sarif.js";
export { type Finding, type ScannedField, type ScanOptions, STRICTNESSES, type Strictness, scanTools } from "./scan.js";
export { type Span, sentences, wholeSentences } from "./sentences.js";
export { ToolFile } from "./tool-file.js";
