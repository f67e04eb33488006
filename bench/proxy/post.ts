import { Agent, type IncomingMessage, request } from "node:http";

export interface Target {
  port: number;
}

const agent = new Agent({ keepAlive: true, timeout: 3000 });

export function open({ port }: Target, path: string, body: Buffer): Promise<IncomingMessage> {
  const headers = { "content-type": "application/json", "content-length": body.length };
  return new Promise((resolve, reject) =>
    request({ host: "127.0.0.1", port, path, method: "POST", headers, agent }, resolve).on("error", reject).end(body),
  );
}

export async function post(target: Target, path: string, body: Buffer): Promise<{ text: string; ms: number }> {
  const started = performance.now();
  const chunks = await (await open(target, path, body)).toArray();
  return { ms: performance.now() - started, text: Buffer.concat(chunks).toString() };
}
