import { HaftError, isObject, type JsonObject, setKey, sleep } from "../../base/index.js";
import { roundBigIntegers } from "./big-integers.js";
import type { McpCallOptions } from "./connection.js";

const MOST_ROUNDS = 100;
const PAUSE_WITHOUT_QUESTIONS_MS = 250;

const asking = new WeakSet<McpCallOptions>();

/** Under the older protocol a question does not say which request it is for, so it goes by who is waiting. */
export async function routeQuestion(
  question: JsonObject,
  inFlight: ReadonlySet<McpCallOptions>,
  signal: AbortSignal,
): Promise<JsonObject> {
  const calls = [...inFlight].filter((call) => call.onElicit);
  const free = calls.filter((call) => !asking.has(call));
  const call = free.at(-1) ?? calls.at(-1);
  if (!call?.onElicit) throw new Error("There is no user to ask, as no request is in flight.");
  if (calls.some(({ user }) => user !== call.user)) {
    throw new Error("Several clients are calling this server, and it is not known whom to ask. Call again.");
  }
  asking.add(call);
  return call.onElicit(question, signal).finally(() => asking.delete(call));
}

/** Under the newer protocol the questions come as a result, and the request is sent again with the answers. */
export async function answerRounds(
  send: (answers: JsonObject) => Promise<JsonObject>,
  { onElicit, signal }: McpCallOptions,
): Promise<JsonObject> {
  let result = await send({});
  for (let round = 1; result.resultType === "input_required"; round++) {
    if (round > MOST_ROUNDS) throw unanswerable("input without end");
    const { inputRequests, requestState } = result;
    const requests = Object.entries(isObject(inputRequests) ? inputRequests : {});
    const inputResponses: JsonObject = {};
    for (const [key, request] of requests) {
      if (!onElicit || !isObject(request) || request.method !== "elicitation/create" || !isObject(request.params)) {
        throw unanswerable("a kind of input that cannot be given here");
      }
      const question = roundBigIntegers(request.params) as JsonObject;
      setKey(inputResponses, key, await onElicit(question, signal ?? new AbortController().signal));
    }
    if (requests.length === 0) await sleep(PAUSE_WITHOUT_QUESTIONS_MS, signal);
    result = await send({
      ...(requests.length > 0 && { inputResponses }),
      ...(requestState !== undefined && { requestState }),
    });
  }
  return result;
}

function unanswerable(what: string): HaftError {
  return new HaftError("endpoint_refused", `the MCP server asks for ${what}`, { hint: "See its documentation." });
}
