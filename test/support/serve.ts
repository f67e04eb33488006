import { Readable } from "node:stream";
import { onTestFinished, vi } from "vitest";
import { parseJson, stringifyJson } from "../../src/base/index.js";
// Loaded here, so that a busy machine does not spend the first test's time on it.
import "../../src/cli/commands/serve.js";
import { run } from "../../src/cli/run.js";

/** Runs `haft serve` in this process, on a free port and with no threads, until the test ends. */
export async function serve(flags: string[] = [], env: Record<string, string> = {}) {
  const printed = { stdout: "", stderr: "" };
  const interrupt = new AbortController();
  const exited = run(["serve", "--json", "--port", "0", "--request-threads", "0", ...flags], {
    stdin: Readable.from([]),
    stdout: { write: (text) => (printed.stdout += text) },
    stderr: { write: (text) => (printed.stderr += text) },
    env: { HAFT_CACHE_DIR: process.env.HAFT_CACHE_DIR, ...env },
    interruption: () => interrupt.signal,
  });
  const stop = () => {
    interrupt.abort();
    return exited;
  };
  onTestFinished(async () => void (await stop()));
  const banner = await Promise.race([
    vi.waitFor(() => JSON.parse(printed.stdout), { timeout: 50_000, interval: 10 }),
    exited.then(() => Promise.reject(new Error(printed.stderr))),
  ]);
  const logs = (): any[] => printed.stderr.match(/.+/g)?.map((line) => JSON.parse(line)) ?? [];
  return { banner, url: banner.url as string, ask: asker(banner.url), logs, stop };
}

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
