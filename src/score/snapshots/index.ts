export { applyMasks, DATES, type Mask, UUIDS } from "./mask.js";
export { explainEvaluation, type PassOptions, shortfalls } from "./shortfalls.js";
export { toSnapshotCalls } from "./snapshot.js";
