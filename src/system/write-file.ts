import { access, constants, mkdir, stat, writeFile as writeInPlace } from "node:fs/promises";
import { dirname } from "node:path";
import { retryWhileBusy } from "./busy-files.js";
import { fileError } from "./file-errors.js";

/** Writes the whole file or leaves the old one, and makes missing folders. */
export async function writeFileAtomic(path: string, data: string | Uint8Array, mode?: number): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    const existing = await stat(path).catch(() => undefined);
    // Renaming over a device or a pipe, such as /dev/stdout, would replace it.
    if (existing && !existing.isFile()) return await writeInPlace(path, data);
    const { default: write } = await import("write-file-atomic");
    const content = typeof data === "string" ? data : Buffer.from(data.buffer, data.byteOffset, data.length);
    await retryWhileBusy(() => write(path, content, { mode }));
  } catch (error) {
    throw fileError(error, "write", path);
  }
}

/** Fails now if `path` could not be written later, so that a long run does not lose its result. */
export async function checkWritable(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw Object.assign(new Error("is a folder"), { code: "EISDIR" });
    await access(existing && !existing.isFile() ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw fileError(error, "write", path);
  }
}
