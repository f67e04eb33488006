import { randomUUID } from "node:crypto";
import { isObject, type Json, mapValues } from "../../base/index.js";

// The SDK's HTTP transports use JSON.stringify and JSON.parse, so a big integer goes through them as a tagged string.
const TAG = `bigint-${randomUUID()}:`;
const TAGGED = new RegExp(`"${TAG}(-?\\d+)"`, "g");
/** A line of an event stream that holds no data, what bears on being in a string, or a long integer. */
const TOKEN = /^(?:id|retry|event)?:.*|\\.|["\r\n]|(?<=[:,[\s])-?\d{16,}(?![\d.eE])/gm;

export function tagBigIntegers(value: Json): Json {
  return mapLeaves(value, (leaf) => (typeof leaf === "bigint" ? `${TAG}${leaf}` : leaf));
}

export function untagBigIntegers(json: string): string {
  return json.replace(TAGGED, "$1");
}

/** Tags the big integers in whole lines of JSON, or of an event stream that carries JSON. */
export function tagBigIntegersIn(lines: string): string {
  if (!/\d{16}/.test(lines)) return lines;
  let isInString = false;
  return lines.replace(TOKEN, (token) => {
    if (/^["\r\n]/.test(token)) isInString = token === '"' && !isInString;
    const isBig = !isInString && /^[-\d]/.test(token) && !Number.isSafeInteger(Number(token));
    return isBig ? `"${TAG}${token}"` : token;
  });
}

export function restoreBigIntegers(value: Json): Json {
  return mapLeaves(value, (leaf) =>
    typeof leaf === "string" && leaf.startsWith(TAG) ? BigInt(leaf.slice(TAG.length)) : leaf,
  );
}

/** For the SDK's schemas, to which a bigint is neither a number nor JSON. */
export function roundBigIntegers(value: Json): Json {
  return mapLeaves(value, (leaf) => (typeof leaf === "bigint" ? Number(leaf) : leaf));
}

function mapLeaves(value: Json, map: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  return isObject(value) ? mapValues(value, (item) => mapLeaves(item, map)) : map(value);
}
