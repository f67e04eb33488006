export { leftOut } from "./apis/content.js";
export { createProxy, type ModelProxy, type ProxyOptions, proxyRefusal } from "./proxy.js";
export type { Recording } from "./recording/recording.js";
export { Answerer } from "./turn/answerer.js";
export { type AnswerEvent, type Ask, type Reply, reportOf } from "./turn/ask.js";
export type { AnswerOptions } from "./turn/options.js";
export { Toolsets } from "./turn/toolset.js";
