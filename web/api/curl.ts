import { copyButton } from "../ui/controls.js";
import { type Call, urlOf } from "./client.js";
import { currentKey } from "./key.js";

const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Copies a request as a command for a POSIX shell. The key is left as a variable. */
export function curlButton({ path, body }: Call): HTMLElement {
  return copyButton("Copy as curl", () => {
    const authorization = currentKey() === null ? "" : ' -H "Authorization: Bearer $API_KEY"';
    const data = quoted(JSON.stringify(body));
    return `curl ${quoted(urlOf(path).href)}${authorization} -H 'Content-Type: application/json' -d ${data}`;
  });
}
