import * as z from "zod";
import { OBJECTIVES, PRICES, recommend, STUDY_RULES } from "../../advisor/index.js";
import { describeError, isHaftError } from "../../base/index.js";
import { badRequest } from "../api-error.js";
import { count, numeric, yesNo } from "../fields.js";
import { toolsField } from "../request-tools.js";
import { computed } from "../route.js";

const situationField = z.strictObject({
  model: z.string().max(1000).nullish(),
  family: z.string().max(1000).nullish(),
  params_b: numeric(z.number().positive()).nullish(),
  n_tools: count().optional().describe("The default is 8, or the number of `tools`."),
  tier: count().optional().describe("The default is 3, or the tier of `tools`."),
  token_budget: count().nullish(),
  context_tokens: count().nullish(),
  objective: z.enum(OBJECTIVES).default("accuracy"),
  price: z.enum(PRICES).default("frontier_api"),
  rule: z.enum(STUDY_RULES).default("main"),
  protocol: z.string().nullish(),
  candidates: z.array(z.string()).nullish(),
  third_party_tools: yesNo.default(false),
});

export const recommendRoute = computed({
  id: "recommend",
  path: "/recommend",
  summary: "Suggest a format and a protocol for a model",
  fields: z.strictObject({ situation: situationField.prefault({}), tools: toolsField.nullish() }),
  example: { situation: { model: "qwen3:8b", n_tools: 12 } },
  compute({ situation, tools }) {
    try {
      return recommend({
        ...situation,
        tools: tools?.list,
        paramsB: situation.params_b,
        nTools: situation.n_tools,
        tokenBudget: situation.token_budget,
        contextTokens: situation.context_tokens,
        thirdPartyTools: situation.third_party_tools,
      });
    } catch (error) {
      // On this route alone, toolform calls an unknown id a bad request.
      throw isHaftError(error) && error.code.startsWith("unknown_") ? badRequest(describeError(error)) : error;
    }
  },
});
