import * as z from "zod";
import { isObject, type Json, type JsonObject, parseJson } from "../base/index.js";
import { packageFile, readTextIfExists } from "../system/node.js";
import { API, type Route } from "./route.js";
import { ROUTE_GROUPS } from "./routes/all.js";

/** The schema of each route's answer, by the route's id. The build writes it from the library's own types. */
const RESPONSES_FILE = "dist/api-docs/responses.json";

/** The API in OpenAPI 3.1. Requests are described by the schemas that check them. */
export async function openApiDocument(version: string, keyRequired: boolean): Promise<object> {
  const responses = parseJson((await readTextIfExists(packageFile(RESPONSES_FILE))) ?? "{}") as Record<string, Json>;
  const components = new Components();
  const error = jsonContent(components.add("Error", responses.error));
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, routes] of Object.entries(ROUTE_GROUPS)) {
    for (const route of routes) {
      const name = route.id.replace(/^./, (first) => first.toUpperCase());
      const answer = jsonContent(components.add(`${name}Response`, responses[route.id]));
      const operation = {
        operationId: route.id,
        summary: route.summary,
        tags: [tag],
        ...describeInput(route, (schema) => components.add(`${name}Request`, schema)),
        responses: {
          [route.status ?? 200]: { description: "Success", content: answer },
          default: { description: "An error", content: error },
        },
        ...("open" in route && { security: [] }),
      };
      paths[API + route.path] = { ...paths[API + route.path], [route.method.toLowerCase()]: operation };
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "Haft API", version, description: "Tool calling that works on any language model." },
    // Relative, so that the docs page works behind a proxy that adds a prefix.
    servers: [{ url: "./" }],
    paths,
    ...(keyRequired && { security: [{ key: [] }] }),
    components: {
      schemas: components.schemas,
      ...(keyRequired && { securitySchemes: { key: { type: "http", scheme: "bearer" } } }),
    },
  };
}

function describeInput(route: Route, register: (schema: Json) => Json): object {
  const schema = route.fields && (z.toJSONSchema(route.fields, { io: "input", unrepresentable: "any" }) as JsonObject);
  if (schema && route.method === "POST") {
    return { requestBody: { required: true, content: jsonContent(register(schema), route.example) } };
  }
  const inPath = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name]) => {
    return { name, in: "path", required: true, schema: { type: "string" } };
  });
  const inQuery = Object.entries(schema?.properties ?? {}).map(([name, field]) => ({
    name,
    in: "query",
    schema: field,
  }));
  return { parameters: [...inPath, ...inQuery] };
}

function jsonContent(schema: Json, example?: object): object {
  return { "application/json": { schema, example } };
}

/** Named schemas. Each one's own `$defs` join them, as tools that make clients look nowhere else. */
class Components {
  readonly schemas: JsonObject = {};

  add(name: string, given: Json | undefined): Json {
    const { $schema: _, $defs, ...schema } = isObject(given) ? given : ({ type: "object" } as JsonObject);
    for (const [key, part] of Object.entries({ ...(isObject($defs) && $defs), [name]: schema })) {
      this.schemas[key] = JSON.parse(JSON.stringify(part).replaceAll('"#/$defs/', '"#/components/schemas/'));
    }
    return { $ref: `#/components/schemas/${name}` };
  }
}
