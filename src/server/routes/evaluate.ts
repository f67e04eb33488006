import * as z from "zod";
import { evaluate, type ForbiddenCall, type Gold } from "../../score/index.js";
import { TRACE_FORMATS } from "../../traces/index.js";
import { numeric, yesNo } from "../fields.js";
import { computed } from "../route.js";

const given = z.unknown().refine((value) => value !== undefined);
const exampleCalls = [{ tool: "get_forecast", args: { city: "Oslo" } }];

export const evaluateRoute = computed({
  id: "evaluate",
  path: "/evaluate",
  summary: "Score the calls of a trace against the expected ones",
  fields: z.strictObject({
    expected: given.describe("The expected calls, as in a gold file."),
    actual: given.describe("A trace in any format that `haft eval` reads."),
    format: z.enum(["auto", ...TRACE_FORMATS]).default("auto"),
    forbidden: z.array(z.unknown()).nullish().describe("Calls that must never be made."),
    weights: z.record(z.string(), numeric(z.number())).nullish(),
    strict: yesNo.default(false),
    any_order_in_turn: yesNo.default(false),
  }),
  example: { expected: exampleCalls, actual: exampleCalls },
  compute: ({ expected, actual, format, forbidden, weights, strict, any_order_in_turn: anyOrderInTurn }) =>
    // With no `fileExists`, a gold call cannot ask what is on the server's disk.
    evaluate(expected as Gold, actual, {
      format,
      forbidden: (forbidden ?? undefined) as ForbiddenCall[] | undefined,
      weights: weights ?? undefined,
      strict,
      anyOrderInTurn,
    }),
});
