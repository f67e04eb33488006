import { ApiError } from "./api-error.js";
import { API, type Route } from "./route.js";
import { ROUTES } from "./routes/all.js";

const PARAMETER = /\{\w+\}$/;

/** The routes of each path. One that ends in a parameter is listed under what comes before it. */
const byPath = new Map<string, { route: Route; pattern: string }[]>();
for (const route of ROUTES) {
  const path = API + route.path.replace(PARAMETER, "");
  byPath.set(path, [...(byPath.get(path) ?? []), { route, pattern: API + route.path }]);
}

/** `path` has no closing slash. */
export function findRoute(method: string, path: string): { route: Route; pattern: string; parameter: string } {
  const cut = byPath.has(path) ? path.length : path.lastIndexOf("/") + 1;
  const routes = byPath.get(path.slice(0, cut));
  if (!routes) throw notFound();
  const found = routes.find(({ route }) => route.method === method);
  if (!found) throw methodNotAllowed(routes.map(({ route }) => route.method));
  return { route: found.route, pattern: found.pattern, parameter: decode(path.slice(cut)) };
}

export function notFound(): ApiError {
  return new ApiError(404, "not_found", "There is no such path. /docs lists them.");
}

export function methodNotAllowed(methods: readonly string[]): ApiError {
  const allow = methods.join(", ");
  return new ApiError(405, "method_not_allowed", `This path takes ${allow}.`, { headers: { allow } });
}

function decode(parameter: string): string {
  try {
    return decodeURIComponent(parameter);
  } catch {
    return parameter;
  }
}
