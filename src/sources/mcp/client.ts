import { Client, ProtocolError, type Transport } from "@modelcontextprotocol/client";
import { type HaftError, timerDelay } from "../../base/index.js";
import { packageVersion } from "../../system/node.js";
import type { McpServer } from "./config.js";
import type { McpConnection, McpConnectOptions } from "./connection.js";
import { httpStatus, serverFailure } from "./failures.js";
import { HttpTransport } from "./http-transport.js";
import { DEFAULT_TIMEOUT_MS, Session } from "./session.js";
import { StdioTransport } from "./stdio-transport.js";

interface Attempt {
  mode: "legacy" | "auto";
  transport(): Transport;
}

/** Starts or reaches a server, trying each way of speaking to it until one is understood. */
export async function connect(server: McpServer, options: McpConnectOptions = {}): Promise<McpConnection> {
  const { listener, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  let failure: HaftError | undefined;
  for (const { mode, transport: createTransport } of attempts(server, options)) {
    const client = new Client(
      { name: "haft", version: packageVersion() },
      { versionNegotiation: { mode }, capabilities: listener ? { elicitation: { form: {}, url: {} } } : {} },
    );
    const transport = createTransport();
    // The SDK's probe does not look at the signal.
    const giveUp = (): void => void transport.close();
    signal?.addEventListener("abort", giveUp);
    try {
      await client.connect(transport, { signal, timeout: timerDelay(timeoutMs) });
      return await Session.open(client, server, transport, listener);
    } catch (error) {
      const latest = serverFailure(error, server, transport);
      await transport.close();
      signal?.throwIfAborted();
      if (latest.code === "endpoint_unauthorized") throw latest;
      // What the probe met says less than what the handshake will.
      if (mode === "auto" && !failure && latest.code !== "endpoint_timeout") continue;
      const mayKnowAnotherWay = error instanceof ProtocolError || [400, 404, 405].includes(httpStatus(error) ?? 0);
      if (!failure && !mayKnowAnotherWay) throw latest;
      failure ??= latest;
    } finally {
      signal?.removeEventListener("abort", giveUp);
    }
  }
  throw failure;
}

/**
 * The older handshake comes first: most servers know it, and the SDK's probe for the newer one makes some of them
 * exit or fall silent. But over HTTP, a server that knows both often has no way to reach a client under the older.
 */
function attempts(server: McpServer, { listener, wholeTree }: McpConnectOptions): Attempt[] {
  const transport = (): Transport =>
    "url" in server
      ? new HttpTransport(server, server.type ?? "http")
      : new StdioTransport(server, { wholeTree, onStderr: listener?.onStderr });
  const both: Attempt[] = [
    { mode: "legacy", transport },
    { mode: "auto", transport },
  ];
  if (!("url" in server) || server.type === "sse") return both;
  if (listener) both.reverse();
  return server.type ? both : [...both, { mode: "legacy", transport: () => new HttpTransport(server, "sse") }];
}
