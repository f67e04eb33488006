import { truncate } from "../../base/index.js";
import type { ContentPart, ImagePart } from "../../tools/index.js";

/** Haft never fetches an address that a client gives. It is passed on for the endpoint to fetch. */
export function imageAt(url: string): ImagePart {
  const head = /^data:([\w.+/-]{1,100})(?:;[\w=-]{1,50}){0,4}?;base64,/.exec(url);
  if (!head) return { type: "image", media_type: "image/*", data: "", url };
  return { type: "image", media_type: head[1] ?? "", data: url.slice(head[0].length) };
}

/** Stands in for what no model behind Haft can be sent. It stays in the history, so refusing it would be for good. */
export function leftOut(type: string, warnings: string[]): ContentPart {
  const kind = truncate(type, 40);
  const warning = `content of the type ${kind} is left out`;
  if (!warnings.includes(warning)) warnings.push(warning);
  return { type: "text", text: `[${kind} content, which this model cannot read]` };
}
