import * as z from "zod";
import { menuMessages, planCatalogue, type Retrieval, rankTools } from "../../advisor/index.js";
import { estimateTokens, type JsonObject } from "../../base/index.js";
import { createToolSearch, lexicalRetriever, type Retriever } from "../../search/index.js";
import { convertTools, type Tool } from "../../tools/index.js";
import { count, yesNo } from "../fields.js";
import { type RequestTools, toolsField } from "../request-tools.js";
import { computed } from "../route.js";
import { request, tools } from "./examples.js";

/** An index lives as long as its tools stay cached. */
const retrievers = new WeakMap<RequestTools, Retriever>();

function withSelection(retrieval: Retrieval, all: readonly Tool[]): Retrieval & { tools: JsonObject[] } {
  const selected = retrieval.selected.flatMap((name) => all.find((tool) => tool.name === name) ?? []);
  return { ...retrieval, tools: convertTools(selected, "ir").tools };
}

export const catalogueRoutes = [
  computed({
    id: "search",
    path: "/search",
    summary: "Find the tools that match a query, by keywords",
    fields: z.strictObject({
      tools: toolsField,
      query: z.union([z.string(), z.array(z.string()).max(100)]).describe("Several queries are merged."),
      k: count().default(10),
    }),
    example: { tools, query: "weather forecast" },
    compute({ tools: given, query, k }) {
      const retriever = retrievers.get(given) ?? lexicalRetriever();
      retrievers.set(given, retriever);
      return createToolSearch({ retriever, k }).search(query, given.list);
    },
  }),
  computed({
    id: "planCatalogue",
    path: "/catalogue/plan",
    summary: "Choose between showing all tools, the best few, or a menu first",
    fields: z.strictObject({
      tools: toolsField,
      format: z.string().default("xml_schema"),
      context_tokens: count().nullish(),
      budget_tokens: count().nullish(),
      query: z.string().nullish(),
      k: count().default(8),
    }),
    example: { tools, context_tokens: 8192 },
    compute({ tools: given, context_tokens: contextTokens, budget_tokens: budgetTokens, ...options }) {
      const { ranking: _, ...plan } = planCatalogue(given.list, { ...options, contextTokens, budgetTokens });
      return { ...plan, retrieval: plan.retrieval && withSelection(plan.retrieval, given.list) };
    },
  }),
  computed({
    id: "retrieveTools",
    path: "/catalogue/retrieve",
    summary: "Rank every tool against a request, and select the best",
    fields: z.strictObject({
      tools: toolsField,
      query: z.string(),
      k: count().default(8),
      keep: z.array(z.string()).default([]).describe("Tools that are always selected."),
      method: z.enum(["bm25"]).default("bm25"),
    }),
    example: { tools, query: "weather forecast", k: 3 },
    compute: ({ tools: { list }, query, k, keep }) => withSelection(rankTools(list, query, { k, keep }), list),
  }),
  computed({
    id: "menuPrompt",
    path: "/catalogue/two-stage/prompt",
    summary: "Write the menu from which a model picks tools",
    fields: z.strictObject({ tools: toolsField, request: z.string(), include_descriptions: yesNo.default(true) }),
    example: { tools, request },
    quick: true,
    compute({ tools: given, request: asked, include_descriptions: includeDescriptions }) {
      const messages = menuMessages(given.list, asked, { includeDescriptions });
      return {
        messages,
        tokens_estimate: estimateTokens(messages.reduce((sum, { content }) => sum + content.length, 0)),
        selection_format: includeDescriptions ? "names_desc_then_schema" : "names_then_schema_v2",
      };
    },
  }),
];
