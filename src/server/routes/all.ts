import type { Route } from "../route.js";
import { aboutRoutes } from "./about.js";
import { callRoute } from "./call.js";
import { catalogueRoutes } from "./catalogue.js";
import { evaluateRoute } from "./evaluate.js";
import { guardRoute } from "./guard.js";
import { jobRoutes } from "./jobs.js";
import { parseRoute } from "./parse.js";
import { recommendRoute } from "./recommend.js";
import { renderRoutes } from "./render.js";
import { studyRoutes } from "./study.js";
import { toolRoutes } from "./tools.js";

/** The routes by their heading on the docs page. */
export const ROUTE_GROUPS: Record<string, readonly Route[]> = {
  "Call tools": [...renderRoutes, parseRoute, callRoute, ...toolRoutes],
  "Search, guard and test": [...catalogueRoutes, guardRoute, evaluateRoute],
  "Choose a format": [recommendRoute, ...jobRoutes, ...studyRoutes],
  "The server": aboutRoutes,
};

export const ROUTES: readonly Route[] = Object.values(ROUTE_GROUPS).flat();
