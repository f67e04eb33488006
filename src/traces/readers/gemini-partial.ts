import { asText, enforceLimit, getKey, type Json, type JsonObject, setKey } from "../../base/index.js";
import { traceError } from "../reader.js";

const STEP = /\.([^.[]+)|\[(\d+)\]|\[['"](.*?)['"]\]/g;

/** Vertex AI can stream a call's arguments as values at JSON paths. Pieces of a string at one path are joined. */
export function applyPartialArguments(args: JsonObject, pieces: readonly JsonObject[]): void {
  for (const { jsonPath, stringValue, numberValue, boolValue } of pieces) {
    const steps = [...asText(jsonPath).matchAll(STEP)].map(([, key, index, quoted]) => key ?? quoted ?? Number(index));
    enforceLimit("nesting", steps.length, "a streamed argument");
    let parent: Json = args;
    for (const [depth, step] of steps.entries()) {
      const skipsItems = Array.isArray(parent) && !(Number(step) <= parent.length && typeof step === "number");
      if (typeof parent !== "object" || parent === null || skipsItems) {
        throw traceError("a streamed argument does not fit the ones before it", "Record the trace again.");
      }
      const fields = parent as JsonObject;
      const current: Json | undefined = getKey(fields, String(step));
      const next = steps[depth + 1];
      if (next !== undefined) parent = current ?? (typeof next === "number" ? [] : {});
      else
        parent = typeof stringValue === "string" ? asText(current) + stringValue : (numberValue ?? boolValue ?? null);
      setKey(fields, String(step), parent);
    }
  }
}
