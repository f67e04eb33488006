import { createHash } from "node:crypto";
import { canonicalJson } from "../base/index.js";

/** A short name for some bytes, text or JSON, which changes when they do. */
export function digest(value: unknown): string {
  const data = typeof value === "string" || value instanceof Uint8Array ? value : canonicalJson(value);
  return createHash("sha256").update(data).digest("hex").slice(0, 20);
}
