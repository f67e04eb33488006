import { HaftError, html, reportPage, timerDelay } from "../../../base/index.js";
import { listen } from "../../../system/node.js";

export interface Callback {
  url: string;
  /** The query with which the browser comes back. */
  wait(timeoutMs: number, signal: AbortSignal | undefined): Promise<URLSearchParams>;
  close(): Promise<unknown>;
}

/** The page on this machine to which the browser returns. It takes only the answer that carries `state`. */
export async function openCallback(state: string, port: number): Promise<Callback> {
  let arrive: (query: URLSearchParams) => void;
  const arrival = new Promise<URLSearchParams>((resolve) => {
    arrive = resolve;
  });
  const server = await listen(
    (request, response) => {
      const query = new URLSearchParams(/^\/callback\?(.*)/.exec(request.url ?? "")?.[1]);
      const isOurs = query.get("state") === state;
      const title = isOurs ? "Return to the terminal" : "This is not the login that Haft is waiting for";
      response.writeHead(isOurs ? 200 : 400, { "content-type": "text/html; charset=utf-8", connection: "close" });
      response.end(reportPage({ title, body: html`<h1>${title}</h1><p>You can close this page.</p>` }));
      if (isOurs) arrive(query);
    },
    { host: "127.0.0.1", port },
  );
  return {
    url: `${server.url}/callback`,
    close: () => server.drain(1000),
    wait: (timeoutMs, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        signal?.addEventListener("abort", () => reject(signal.reason), { once: true });
        const hint = "Run the command again, and open its address in a browser on this machine.";
        const late = new HaftError("endpoint_timeout", "the browser did not come back in time", { hint });
        setTimeout(reject, timerDelay(timeoutMs), late).unref();
        arrival.then(resolve);
      }),
  };
}
