import { type JsonObject, parseJson } from "../base/index.js";
import type { Dispatcher, ModelSettings } from "../jobs/node.js";
import type { Flag } from "./command.js";
import { fetchOptions } from "./fetch-progress.js";
import type { Io } from "./io.js";
import type { ModelFlags } from "./model-flags.js";

export const redisFlag = {
  type: "string",
  value: "URL",
  help: "Send the work to `haft worker` processes through this Redis",
} as const satisfies Flag;

/** Items sent out at once unless the user says otherwise. What really runs at once is up to the workers. */
export const QUEUED_ITEMS = 256;

/** Runs `use` with a way to send items to workers, if `--redis` was given. */
export async function withWorkers<Result>(
  url: string | undefined,
  io: Io,
  use: (dispatcher: Dispatcher | undefined) => Promise<Result>,
): Promise<Result> {
  if (url === undefined) return use(undefined);
  const { openDispatcher } = await import("../jobs/node.js");
  const dispatcher = await openDispatcher({ ...fetchOptions(io), url, onNotice: io.note });
  try {
    return await use(dispatcher);
  } finally {
    await dispatcher.close();
  }
}

/** The flags that travel with each request to a worker. Opening the model has already checked them. */
export function modelSettings({ anthropic, thinking, context, timeout, extraBody }: ModelFlags): ModelSettings {
  const body = extraBody === undefined ? undefined : (parseJson(extraBody) as JsonObject);
  return { anthropic, thinking, context, timeout, extra_body: body };
}
