import * as z from "zod";
import { parseReply, RULES } from "../../protocols/index.js";
import { yesNo } from "../fields.js";
import { toolsField } from "../request-tools.js";
import { computed } from "../route.js";
import { tools } from "./examples.js";

const INVALID = "its arguments are invalid";

export const parseRoute = computed({
  id: "parse",
  path: "/parse",
  summary: "Read and check the calls in a model's reply",
  fields: z.strictObject({
    tools: toolsField,
    text: z.string().describe("The reply."),
    protocol: z.string().describe("What the model was asked to write, or `auto`."),
    rule: z.enum(RULES).default("main"),
    validate: yesNo.default(true),
    lenient: yesNo.default(false).describe("Also read other syntaxes, repair broken ones and coerce values."),
    lenient_fallback: yesNo.default(false).describe("The same as `lenient`."),
    cut_off: yesNo.default(false).describe("The model was stopped by a token limit."),
    undeclared: z.enum(["refuse", "allow"]).optional().describe("Whether arguments that the schema lacks pass."),
  }),
  example: { tools, protocol: "python_call", text: 'get_forecast(city="Oslo", days=2)' },
  quick: true,
  compute({ tools: given, text, protocol, rule, validate, lenient, lenient_fallback, cut_off: cutOff, undeclared }) {
    const options = { tools: given.list, protocol, rule, validate, cutOff, undeclared };
    const result = parseReply(text, { ...options, lenient: lenient || lenient_fallback });
    // A client in another language has no turn to check for it, and may run whatever is accepted.
    for (const call of result.calls) if (!call.valid) Object.assign(call, { accepted: false, reason: INVALID });
    return result;
  },
});
