import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const FOLDER = "dist/api-docs";
const SWAGGER_FILES = [
  "swagger-ui.css",
  "swagger-ui-bundle.js",
  "swagger-ui-bundle.js.LICENSE.txt",
  "LICENSE",
  "NOTICE",
];

/** What the server's docs page and OpenAPI document need. It runs the built library, so it comes after that. */
export async function writeApiDocs() {
  mkdirSync(FOLDER, { recursive: true });
  // The package brings install telemetry, so users get its files instead of the package.
  const swagger = dirname(createRequire(import.meta.url).resolve("swagger-ui-dist/package.json"));
  for (const file of SWAGGER_FILES) copyFileSync(join(swagger, file), join(FOLDER, file));

  const { loadTools } = await import("../dist/node.js");
  const answers = await loadTools("scripts/api-responses.d.ts", { onWarning: console.warn });
  const schemas = Object.fromEntries(answers.map(({ name, outputSchema }) => [name, outputSchema]));
  writeFileSync(join(FOLDER, "responses.json"), JSON.stringify(schemas));
}
