import { readFileSync } from "node:fs";
import { connect } from "node:net";
import type { Served } from "./serve.js";

export interface Load {
  path: string;
  /** The body of the request with this number. */
  body(index: number): string;
}

let sent = 0;

/**
 * Keeps `connections` busy, each with one request at a time, for `seconds` or `requests`. Any answer but a 200 throws.
 * It speaks HTTP itself, as Node's client takes longer to send a request than Haft takes to answer it.
 */
export async function applyLoad(
  { port }: Served,
  { path, body }: Load,
  { connections = 8, seconds = 600, requests = Number.POSITIVE_INFINITY },
): Promise<{ answered: number; perSecond: number }> {
  const started = performance.now();
  const head = `POST /api/v1/${path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\ncontent-length: `;
  let answered = 0;
  const keepBusy = (): Promise<void> =>
    new Promise((resolve, reject) => {
      let awaited = 0;
      const send = (): void => {
        const text = body(sent++);
        if (answered >= requests || performance.now() - started > seconds * 1000) resolve(void socket.destroy());
        else socket.write(`${head}${Buffer.byteLength(text)}\r\n\r\n${text}`);
      };
      const buffer = Buffer.alloc(256 * 1024);
      const onRead = (length: number): boolean => {
        if (awaited === 0) {
          const headers = buffer.toString("latin1", 0, buffer.indexOf("\r\n\r\n") + 4);
          if (!headers.startsWith("HTTP/1.1 200")) reject(new Error(buffer.toString("utf8", 0, length)));
          awaited = headers.length + Number(/content-length: (\d+)/i.exec(headers)?.[1]);
        }
        awaited -= length;
        if (awaited > 0) return true;
        answered++;
        send();
        return true;
      };
      const socket = connect({ port, host: "127.0.0.1", noDelay: true, onread: { buffer, callback: onRead } }, send);
      socket.on("error", reject);
    });
  await Promise.all(Array.from({ length: connections }, keepBusy));
  return { answered, perSecond: (answered * 1000) / (performance.now() - started) };
}

/** From /proc, so on Linux only. */
export function usage({ pid }: Served): { cpuSeconds: number; megabytes: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  const resident = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  return {
    cpuSeconds: (Number(fields[11]) + Number(fields[12])) / 100,
    megabytes: Math.round(Number(resident) / 1024),
  };
}
