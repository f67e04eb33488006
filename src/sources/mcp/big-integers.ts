import { randomUUID } from "node:crypto";
import { isObject, type Json, mapValues } from "../../base/index.js";

// The SDK's HTTP transports write with JSON.stringify, so a big integer goes through them as a tagged string.
const TAG = `bigint-${randomUUID()}:`;
const TAGGED = new RegExp(`"${TAG}(-?\\d+)"`, "g");

export function tagBigIntegers(value: Json): Json {
  if (typeof value === "bigint") return `${TAG}${value}`;
  if (Array.isArray(value)) return value.map(tagBigIntegers);
  return isObject(value) ? mapValues(value, tagBigIntegers) : value;
}

export function untagBigIntegers(json: string): string {
  return json.replace(TAGGED, "$1");
}
