export { AIDS, type Aid } from "./aids.js";
export { promptMessages } from "./conversation.js";
export { call, stream } from "./loop.js";
export type { Approval, CallOptions } from "./options.js";
export { type Choice, planTurn, type TurnOptions, type TurnPlan } from "./plan.js";
export type { CallEvent, CallResult, Execution, Paused, PendingCall, Step, StopReason } from "./records.js";
export { SURPLUS_CALL } from "./tool-choice.js";
export { estimatePromptTokens, type Turn, takeTurn } from "./turn.js";
export { type VettingOptions, vetTools } from "./vetting.js";
