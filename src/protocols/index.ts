export { compileGrammar, type GrammarOptions } from "./grammar/compile-grammar.js";
export { compileReplySchema, type ReplySchemaOptions } from "./grammar/reply-schema.js";
export { callableTools, mustCall } from "./grammar/tool-choice.js";
export { compileValueGrammar } from "./grammar/value-grammar.js";

export { createReplyParser, type ParseOptions, parseReply, type ReplyEnding, type ReplyParser } from "./parser.js";
export type { Protocol } from "./protocol.js";
export { getProtocol, NO_CALLS, PROTOCOLS } from "./registry.js";
export { type ParsedCall, type ParseResult, type ReplyEvent, RULES, type Rule } from "./result.js";
