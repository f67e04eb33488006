import { getRequestListener } from "@hono/node-server";
import type { Exchange } from "./exchange.js";

/** Hands exchanges to a web-standard handler. What it throws is thrown here, to be answered like any other error. */
export function webHandler(
  handle: (request: Request) => Response | Promise<Response>,
): (exchange: Exchange) => Promise<void> {
  const listener = getRequestListener(handle, {
    overrideGlobalObjects: false,
    errorHandler(error) {
      throw error;
    },
  });
  return async ({ request, response, headers }) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    await listener(request, response);
  };
}
