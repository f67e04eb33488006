import { getRequestListener } from "@hono/node-server";
import type { Exchange } from "./exchange.js";

/** Lets a web-standard handler answer. What it throws is thrown here, to be answered like any other error. */
export async function answerWith(
  handle: (request: Request) => Response | Promise<Response>,
  { request, response, headers }: Exchange,
): Promise<void> {
  const thrown: unknown[] = [];
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  const options = { overrideGlobalObjects: false, errorHandler: (error: unknown) => void thrown.push(error) };
  await getRequestListener(handle, options)(request, response);
  if (thrown.length > 0) throw thrown[0];
}
