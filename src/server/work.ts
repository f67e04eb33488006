import { stringifyJson } from "../base/index.js";
import { type Failure, toFailure } from "./api-error.js";
import type { BodyReader, Fields } from "./body-reader.js";
import type { Route } from "./route.js";

/** A computed route's answer, the checked fields for a served one, or why there is neither. */
export type Outcome = { json: string | Uint8Array } | { fields: Fields } | { failure: Failure };

/** All the work on a body that needs none of the server's state. `undefined` asks for a thread: see `quickOnly`. */
export async function work(
  reader: BodyReader,
  route: Route,
  body: Uint8Array,
  quickOnly = false,
): Promise<Outcome | undefined> {
  try {
    const fields = await reader.read(route, body, quickOnly);
    if (!fields) return undefined;
    if (!("compute" in route)) return { fields };
    const result = await route.compute(fields);
    return { json: result instanceof Uint8Array ? result : stringifyJson(result) };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}
