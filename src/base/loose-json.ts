import { isObject, type Json, type JsonObject } from "./json.js";

// Replies and traces come from many programs, so these read a field of the wrong type as absent.

export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function asObjects(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asText(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

export function asCount(value: Json | undefined): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}
