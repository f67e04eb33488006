import { maskSecrets, stringifyJson } from "../base/index.js";

type LogLevel = "info" | "warn" | "error";

/** Writes one record. Field names are snake_case. */
export type Log = (level: LogLevel, event: string, fields?: Record<string, unknown>) => void;

/** Anything shorter would be found in ordinary words. */
const SHORTEST_SECRET = 8;

/** A log of one JSON object a line: `{time, level, event, ...fields}`. The `secrets` are masked wherever they appear. */
export function jsonLog(write: (line: string) => unknown, secrets: readonly (string | undefined)[] = []): Log {
  const masked = secrets.flatMap((secret) =>
    secret && secret.length >= SHORTEST_SECRET ? JSON.stringify(secret).slice(1, -1) : [],
  );
  return (level, event, fields) => {
    const line = stringifyJson({ time: new Date().toISOString(), level, event, ...fields });
    write(`${maskSecrets(line, masked)}\n`);
  };
}
