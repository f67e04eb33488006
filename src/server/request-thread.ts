import { parentPort, workerData } from "node:worker_threads";
import { BodyReader } from "./body-reader.js";
import type { Route } from "./route.js";
import { ROUTES } from "./routes/all.js";
import { work } from "./work.js";

const reader = new BodyReader(workerData);

parentPort?.on("message", async ({ routeId, body }: { routeId: string; body: Uint8Array }) => {
  const outcome = await work(reader, ROUTES.find(({ id }) => id === routeId) as Route, body);
  if (!outcome || !("json" in outcome)) return parentPort?.postMessage(outcome);
  // Encoded here and handed over, a large answer costs the main thread nothing.
  const json = typeof outcome.json === "string" ? new TextEncoder().encode(outcome.json) : new Uint8Array(outcome.json);
  parentPort?.postMessage({ json }, [json.buffer as ArrayBuffer]);
});
