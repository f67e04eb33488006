import type * as z from "zod";
import type { RequestTools } from "./request-tools.js";
import type { Services } from "./services.js";

export const API = "/api/v1";

/** A request's fields, with its tools loaded. */
type Input<Fields> = {
  [Name in keyof Fields]: Name extends "tools" ? RequestTools | Extract<Fields[Name], null | undefined> : Fields[Name];
};

interface Described<Fields> {
  /** OpenAPI's `operationId`. */
  id: string;
  method: "GET" | "POST" | "DELETE";
  /** Under `API`. Its last part may be a `{parameter}`. */
  path: string;
  summary: string;
  /** The body of a POST, or else the query. */
  fields?: z.ZodType<Fields>;
  /** A body for the docs page to start from. */
  example?: object;
  /** The status of a success, if not 200. */
  status?: number;
}

/** A pure function of its body, so any thread can run it. It returns plain data, or JSON that is already encoded. */
export interface ComputedRoute<Fields = unknown> extends Described<Fields> {
  /** Its time is small and in step with the body, so a small request need not wait for a thread. */
  quick?: boolean;
  compute(input: Input<Fields>): unknown;
}

interface Visit {
  services: Services;
  /** The value of the path's parameter. */
  parameter: string;
  /** Aborts when the client hangs up. */
  signal(): AbortSignal;
}

/** A route that needs the server's state. It returns plain data, or an async iterable of events to stream. */
export interface ServedRoute<Fields = unknown> extends Described<Fields> {
  /** It needs no key. */
  open?: boolean;
  /** It counts towards the limit of model calls at once. */
  asksModel?: boolean;
  serve(input: Input<Fields>, visit: Visit): unknown;
}

export type Route = ComputedRoute | ServedRoute;

export function computed<Fields>(route: Omit<ComputedRoute<Fields>, "method">): ComputedRoute {
  return { method: "POST", ...route } as ComputedRoute;
}

export function served<Fields>(route: ServedRoute<Fields>): ServedRoute {
  return route as ServedRoute;
}
