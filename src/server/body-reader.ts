import { isAscii } from "node:buffer";
import { decodeText, errorMessage, isHaftError, type Json, parseJson, tryParseJson } from "../base/index.js";
import { invalid, readFields } from "./fields.js";
import { checkText, type ServerLimits } from "./limits.js";
import { isSourceCode, loadRequestTools, type RequestTools, type ToolsField } from "./request-tools.js";
import type { Route } from "./route.js";
import { hasManyReferences, isLongReply, isRecursive } from "./slow-work.js";
import { splitBody } from "./split-body.js";
import { ToolsCache } from "./tools-cache.js";

const TEXT_FIELDS = ["text", "request", "query", "system"];

export type Fields = Record<string, unknown> & { tools?: RequestTools | null };

/** Turns bodies into checked fields and loaded tools. Each thread has its own. */
export class BodyReader {
  readonly #cache = new ToolsCache();
  readonly #limits: ServerLimits;

  constructor(limits: ServerLimits) {
    this.#limits = limits;
  }

  /** With `quickOnly`, gives `undefined` for a body that may be slow to read or to answer. */
  async read(route: Route, bytes: Uint8Array, quickOnly: boolean): Promise<Fields | undefined> {
    const text = decode(bytes);
    const split = splitBody(text);
    const known = split && this.#cache.get(split.toolsText);
    if (quickOnly && !known && hasManyReferences(text)) return undefined;
    // Tools in the cache were checked when they came in, so an empty list stands in for them.
    const tools = known ? [] : split && tryParseJson(split.toolsText);
    const body = split && tools ? Object.assign(split.fields, { tools }) : parseBody(text);
    const fields = (route.fields ? readFields(route.fields, body, "body") : {}) as Fields;
    for (const name of TEXT_FIELDS) {
      const value = fields[name];
      checkText(this.#limits, Array.isArray(value) ? value.join("") : value, name);
    }
    if (!fields.tools) return fields;

    const given = fields.tools as unknown as ToolsField;
    if (quickOnly && (isSourceCode(given) || isLongReply(fields.text))) return undefined;
    if (known) return Object.assign(fields, { tools: known });
    fields.tools = await loadRequestTools(given, this.#limits);
    // Left out of the cache, they are found again each time.
    if (quickOnly && text.includes("$ref") && fields.tools.list.some(isRecursive)) return undefined;
    if (split) this.#cache.offer(split.toolsText, fields.tools, text.length);
    return fields;
  }
}

function decode(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isAscii(buffer) && buffer[0] !== 0 && buffer[1] !== 0) return buffer.toString("latin1");
  try {
    return decodeText(bytes, "the body");
  } catch (error) {
    throw notJson(errorMessage(error));
  }
}

function parseBody(text: string): Json {
  if (text.trim() === "") throw invalid({ type: "missing", loc: ["body"], msg: "The body is empty.", input: null });
  const body = tryParseJson(text);
  if (body !== undefined) return body;
  try {
    // The forgiving reader is asked only because it says where the fault is.
    parseJson(text, "the body");
  } catch (error) {
    if (isHaftError(error) && error.code === "invalid_input") throw notJson(error.message);
    throw error;
  }
  throw notJson("the body has a comment or a trailing comma");
}

function notJson(error: string): Error {
  return invalid({ type: "json_invalid", loc: ["body"], msg: `Not JSON: ${error}.`, input: null, ctx: { error } });
}
