import { readFile } from "node:fs/promises";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { packageFile } from "../system/node.js";
import { openApiDocument } from "./openapi.js";
import { playground } from "./playground.js";
import { API } from "./route.js";
import { methodNotAllowed, notFound } from "./router.js";
import type { Services } from "./services.js";

const DOCS_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Haft API</title>
<link rel="icon" href="playground/icon.svg">
<link rel="stylesheet" href="docs/swagger-ui.css">
<main id="docs"></main>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
`;
const DOCS_START = `SwaggerUIBundle({ url: "openapi.json", dom_id: "#docs", validatorUrl: null, defaultModelsExpandDepth: 0 });\n`;
const DOCS_POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";
const DOCS_FILES = { "swagger-ui.css": "text/css", "swagger-ui-bundle.js": "text/javascript" };

/** What is served outside the API: the playground, the index and the docs. None of it needs a key. */
export function pages({ version, keyRequired }: Services): Hono {
  const index = {
    name: "Haft API",
    version,
    api: API,
    docs: "/docs",
    openapi: "/openapi.json",
    health: `${API}/health`,
  };
  let openApi: Promise<object> | undefined;
  const app = new Hono()
    .route("/", playground())
    .get("/", (context) => context.json(index))
    .get("/openapi.json", async (context) => {
      openApi ??= openApiDocument(version, keyRequired);
      return context.json(await openApi);
    })
    .on("GET", ["/docs", "/redoc"], (context) =>
      context.html(DOCS_PAGE, 200, { "Content-Security-Policy": DOCS_POLICY }),
    )
    .get("/docs/start.js", (context) => context.body(DOCS_START, 200, { "Content-Type": "text/javascript" }));
  for (const [name, type] of Object.entries(DOCS_FILES)) {
    app.get(`/docs/${name}`, etag(), async (context) => {
      const file = await readFile(packageFile(`dist/api-docs/${name}`));
      return context.body(file, 200, { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-cache" });
    });
  }
  return app
    .notFound(({ req }) => {
      throw app.routes.some(({ path }) => path === req.path) ? methodNotAllowed(["GET"]) : notFound();
    })
    .onError((error) => {
      throw error;
    });
}
