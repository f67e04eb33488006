export { answerOnNode } from "./http/node.js";
export { type RecordOptions, recordTraces } from "./recording/record.js";
export { type ReplayOptions, replayTraces } from "./recording/replay.js";
