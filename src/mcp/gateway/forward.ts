import { SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import { abortable, HaftError, isHaftError, isObject, type JsonObject, timerDelay } from "../../base/index.js";
import type { Elicit, McpCallOptions, McpConnection } from "../../sources/node.js";
import type { Upstream } from "./upstream.js";

const UNSURE = "The request may still have had its effect.";

/** The client behind a request. */
export interface Caller extends McpCallOptions {
  signal: AbortSignal;
  onElicit: Elicit;
}

export type Send = (connection: McpConnection, options: McpCallOptions) => Promise<JsonObject>;

/** Makes a request of a server for a client. `timeoutMs` starts again at each report of progress and each answer. */
export async function forward(upstream: Upstream, caller: Caller, timeoutMs: number, send: Send): Promise<JsonObject> {
  caller.signal.throwIfAborted();
  const stop = new AbortController();
  const cancel = (): void => stop.abort(caller.signal.reason);
  caller.signal.addEventListener("abort", cancel);
  let openQuestions = 0;
  const timer = setTimeout(() => {
    if (openQuestions > 0) return;
    const message = `MCP server "${upstream.name}" did not answer in ${timeoutMs / 1000} s`;
    stop.abort(new HaftError("endpoint_timeout", message, { hint: UNSURE }));
    if (upstream.connection) void upstream.restartIfHung(upstream.connection);
  }, timerDelay(timeoutMs));

  const { onProgress, onElicit } = caller;
  const options: McpCallOptions = {
    ...caller,
    signal: stop.signal,
    onProgress:
      onProgress &&
      ((progress) => {
        timer.refresh();
        onProgress(progress);
      }),
    onElicit(question, signal) {
      openQuestions++;
      return onElicit(question, signal).finally(() => {
        openQuestions--;
        timer.refresh();
      });
    },
  };

  try {
    for (let isRetry = false; ; isRetry = true) {
      await upstream.catchUp();
      const connection = upstream.connection ?? (await abortable(upstream.connect(), stop.signal));
      try {
        const result = await send(connection, options);
        // A call that unlocks tools is followed by a search for them.
        await upstream.catchUp();
        // The client's server is the gateway, whose name the SDK adds only where there is none.
        if (isObject(result._meta)) delete result._meta[SERVER_INFO_META_KEY];
        return result;
      } catch (error) {
        // Only a request that was turned away, by a server that has forgotten the session, is sure not to have run.
        const wasTurnedAway =
          connection.failure && isHaftError(error) && [400, 404].includes(Number(error.details.status));
        if (wasTurnedAway && !isRetry) continue;
        if (!isHaftError(error) || !leavesDoubt(error)) throw error;
        const hint = connection.failure ? `${UNSURE} The next one reconnects.` : UNSURE;
        throw new HaftError(error.code, error.message, { hint });
      }
    }
  } finally {
    clearTimeout(timer);
    caller.signal.removeEventListener("abort", cancel);
  }
}

/** Whether a server failed without refusing the request. */
function leavesDoubt({ details: { server, status, rpc_code } }: HaftError): boolean {
  return server !== undefined && rpc_code === undefined && (status === undefined || Number(status) >= 500);
}
