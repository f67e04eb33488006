import { BoundedCache, isObject, type Json, stringifyJson } from "../../base/index.js";

const KEPT_CHARACTERS = 4_000_000;
const LONG_TEXT = 512;

const quotations = new BoundedCache<string>(KEPT_CHARACTERS);

/** A request as JSON. A conversation is sent again with every step, so its long texts are escaped only once. */
export function writeBody(body: unknown): string {
  if (!isObject(body) || !Array.isArray(body.messages)) return stringifyJson(body);
  const { messages, ...rest } = body;
  let list = "";
  for (const message of messages) list += list === "" ? writeMessage(message) : `,${writeMessage(message)}`;
  return withMember(rest, `"messages":[${list}]`);
}

function writeMessage(message: Json): string {
  if (!isObject(message)) return stringifyJson(message);
  const { content, ...rest } = message;
  if (typeof content !== "string" || content.length < LONG_TEXT) return stringifyJson(message);
  const quoted = quotations.get(content) ?? JSON.stringify(content);
  quotations.set(content, quoted, content.length + quoted.length);
  return withMember(rest, `"content":${quoted}`);
}

function withMember(object: object, member: string): string {
  const opening = stringifyJson(object).slice(0, -1);
  return `${opening}${opening === "{" ? "" : ","}${member}}`;
}
