import { createHash } from "node:crypto";

const LONG_BASE64 = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{2000,}/g;

/** A mask that keeps the bytes of images out of a recording, and still tells one image from another. */
export function digestImages(text: string): string {
  return text.replace(LONG_BASE64, (data) => `[sha256 ${createHash("sha256").update(data).digest("hex")}]`);
}
