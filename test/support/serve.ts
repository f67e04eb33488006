import { Readable } from "node:stream";
import { onTestFinished, vi } from "vitest";
// Loaded here, so that a busy machine does not spend the first test's time on it.
import "../../src/cli/commands/serve.js";
import { run } from "../../src/cli/run.js";
import { asker } from "./ask.js";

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
