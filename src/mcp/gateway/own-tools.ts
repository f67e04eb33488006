import type { JsonObject } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";

export const DEFAULT_MATCHES = 5;

const callSchema: JsonObject = {
  type: "object",
  properties: {
    name: { type: "string", description: "A name from search_tools" },
    arguments: { type: "object", description: "As its inputSchema says", additionalProperties: true },
  },
  required: ["name"],
};

export const SEARCH_TOOLS: Tool = {
  name: "search_tools",
  description:
    "Find tools for a task. Many tools exist that are not listed, so search before deciding that something cannot be done.",
  inputSchema: {
    type: "object",
    properties: {
      query: { type: "string", description: "What the tool should do, in a few words" },
      limit: { type: "integer", minimum: 1, maximum: 50, default: DEFAULT_MATCHES },
    },
    required: ["query"],
  },
  outputSchema: {
    type: "object",
    properties: { tools: { type: "array", items: { type: "object" } } },
    required: ["tools"],
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

export const CALL_TOOL: Tool = {
  name: "call_tool",
  description: "Call a tool that search_tools found.",
  inputSchema: callSchema,
};

export const CALL_READ_ONLY_TOOL: Tool = {
  name: "call_read_only_tool",
  description:
    "Call a tool that search_tools found with readOnlyHint. Prefer it to call_tool for those. Others are refused.",
  inputSchema: callSchema,
  annotations: { readOnlyHint: true },
};

/** The same whatever is behind the gateway, so that a prompt that holds them stays cached. */
export const OWN_TOOLS = [SEARCH_TOOLS, CALL_TOOL, CALL_READ_ONLY_TOOL];

export function isReadOnly({ annotations }: Tool): boolean {
  return annotations?.readOnlyHint === true && annotations.destructiveHint !== true;
}
