import type { Gateway, GatewayOptions } from "./gateway.js";
import type { HttpAddress } from "./serve-http.js";
import type { Streams } from "./serve-stdio.js";

export type RunGatewayOptions = GatewayOptions & {
  /** The gateway ends when this settles, or on stdio when its input ends. */
  stopped: Promise<void>;
} & ({ stdio: Streams } | { http: HttpAddress & { onListening(url: string): void } });

/** Runs a gateway to its end, and returns how many calls it recorded. The SDK is slow to load, so that waits until now. */
export async function runGateway(options: RunGatewayOptions): Promise<{ calls: number }> {
  const serve = await loadServing(options);
  const gateway = await (await import("./gateway.js")).Gateway.open(options);
  try {
    await serve(gateway);
  } catch (error) {
    await gateway.close().catch(() => {});
    throw error;
  }
  return gateway.close();
}

async function loadServing(options: RunGatewayOptions): Promise<(gateway: Gateway) => Promise<void>> {
  if ("stdio" in options) {
    const { serveGatewayOverStdio } = await import("./serve-stdio.js");
    return (gateway) => serveGatewayOverStdio(gateway, options.stdio, options.stopped);
  }
  const { serveGatewayOverHttp } = await import("./serve-http.js");
  return async (gateway) => {
    const server = await serveGatewayOverHttp(gateway, options.http);
    options.http.onListening(server.url);
    await options.stopped;
    await server.close();
  };
}
