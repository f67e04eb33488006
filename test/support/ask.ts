import { parseJson, stringifyJson } from "../../src/base/index.js";

/** `route` is a method and a path, which is under /api/v1 unless it starts with a slash. */
export function asker(url: string) {
  return async (route: string, body?: unknown, headers: Record<string, string> = {}) => {
    const [method, path = ""] = route.split(" ");
    const response = await fetch(url + (path.startsWith("/") ? path : `/api/v1/${path}`), {
      method,
      redirect: "manual",
      headers: { "content-type": "application/json", ...headers },
      body: body === undefined || typeof body === "string" || body instanceof Uint8Array ? body : stringifyJson(body),
    });
    const text = await response.text();
    const json: any = text.startsWith("{") ? parseJson(text) : undefined;
    return { status: response.status, headers: Object.fromEntries(response.headers), text, json };
  };
}
