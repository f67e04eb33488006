export { type AnthropicOptions, anthropic } from "./anthropic/client.js";
export {
  Endpoint,
  type EndpointOptions,
} from "./http/endpoint.js";
export { type FailureReason, failureReason } from "./http/failures.js";
export type { Fetch, FetchInit, FetchResponse } from "./http/fetch.js";
export { patientDispatcher } from "./http/patient-dispatcher.js";
export {
  type Message,
  type MessageInput,
  type Part,
  type ReasoningPart,
  type ToolCallPart,
  type ToolResultPart,
  textOf,
  toMessage,
} from "./message.js";
export {
  type Capability,
  complete,
  type Model,
  type ModelEvent,
  type ModelReply,
  type ModelRequest,
  type TokenLogprob,
  type Usage,
  unfinishedReplyError,
} from "./model.js";
export { type OpenAiCompatibleOptions, openaiCompatible, thinksUnlessTold } from "./openai/client.js";
export type { ProbeStore } from "./openai/probe.js";
export type { ServerKind } from "./openai/servers.js";
export {
  canForward,
  type ForwardingModel,
  isRemoteModel,
  type ListedModel,
  type RemoteModel,
  type RemoteModelOptions,
} from "./remote.js";
export {
  type Script,
  type ScriptedAnswer,
  type ScriptedCall,
  type ScriptedModel,
  type ScriptedModelOptions,
  type ScriptedReply,
  scriptedModel,
} from "./scripted.js";
export { detectTruncation, type Truncation } from "./truncation.js";
export { withDefaults } from "./with-defaults.js";
export { withStream } from "./with-stream.js";
