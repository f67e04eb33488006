import { getKey, type Json, type JsonObject } from "../base/index.js";
import { mapSchemas } from "./subschemas.js";

/** The schema that a local `$ref` points at: by JSON Pointer, anchor or `$id`. */
export function resolveReference(root: JsonObject, reference: string): Json | undefined {
  const [base = "", fragment = ""] = reference.split("#");
  const isRoot = base === "" || base === root.$id;
  const document = isRoot
    ? root
    : findSchema(root, ({ $id }) => typeof $id === "string" && `/${$id}`.endsWith(`/${base}`));
  if (!document || fragment === "") return document;
  if (!fragment.startsWith("/")) {
    return findSchema(
      document,
      (s) => s.$anchor === fragment || s.$dynamicAnchor === fragment || s.$id === `#${fragment}`,
    );
  }
  return fragment
    .split("/")
    .slice(1)
    .reduce<Json | undefined>((parent, step) => {
      return typeof parent === "object" && parent !== null
        ? getKey(parent as JsonObject, unescapeStep(step))
        : undefined;
    }, document);
}

/** One step of a JSON Pointer, as it is written in a URI fragment. */
export function unescapeStep(step: string): string {
  const decoded = step.replace(
    /(%[0-9a-f]{2})+/gi,
    (escaped) => new URLSearchParams(`v=${escaped}`).get("v") ?? escaped,
  );
  return decoded.replaceAll("~1", "/").replaceAll("~0", "~");
}

function findSchema(root: JsonObject, matches: (schema: JsonObject) => boolean): JsonObject | undefined {
  let found: JsonObject | undefined;
  mapSchemas(root, (schema) => {
    if (matches(schema)) found ??= schema;
    return schema;
  });
  return found;
}
