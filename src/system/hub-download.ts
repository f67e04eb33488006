import { createReadStream } from "node:fs";
import { type FileHandle, mkdir, open, readdir, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { HaftError } from "../base/index.js";
import { moveIntoPlace } from "./busy-files.js";
import { fileError } from "./file-errors.js";
import { type HubOptions, type HubResponse, hubRequest, hubUrl, retryHub } from "./hub-request.js";

export interface HubFile {
  path: string;
  size: number;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  hash: string;
}

interface Download {
  repo: string;
  file: HubFile;
  destination: string;
  /** Told how many of the file's bytes are on disk. */
  onBytes(done: number): void;
}

/** The hash is in the name, so that the start of an older version of a file is never continued. */
export function partialPath(destination: string, file: HubFile): string {
  return `${destination}.${file.hash.slice(0, 12)}.partial`;
}

export async function sizeOnDisk(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/** Continues any earlier try. The file appears at `destination` only once its size and hash are right. */
export async function downloadHubFile(download: Download, options: HubOptions): Promise<void> {
  const { destination, file } = download;
  const partial = partialPath(destination, file);
  try {
    await mkdir(dirname(destination), { recursive: true });
    await removeOtherVersions(destination, partial);
    await retryHub(() => fetchAndVerify(download, partial, options), options);
    await moveIntoPlace(partial, destination);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw fileError(error, "write", destination);
  }
}

async function removeOtherVersions(destination: string, partial: string): Promise<void> {
  for (const name of await readdir(dirname(destination))) {
    const isVersion = name.replace(/\.[0-9a-f]{12}\.partial$/, "") === basename(destination);
    if (isVersion && name !== basename(partial)) await rm(join(dirname(destination), name));
  }
}

async function fetchAndVerify(download: Download, partial: string, options: HubOptions): Promise<void> {
  const { repo, file } = download;
  const subject = `${file.path} of ${repo}`;
  const output = await open(partial, "a");
  try {
    const start = await sizeOnDisk(partial);
    if (start < file.size) {
      const url = hubUrl(`${repo}/resolve/main/${file.path.split("/").map(encodeURIComponent).join("/")}`, options);
      const headers = start > 0 ? { range: `bytes=${start}-` } : undefined;
      await hubRequest({ url, subject, headers }, options, (response) => append(response, output, start, download));
    }
    await output.datasync();
  } finally {
    await output.close();
  }
  if ((await sizeOnDisk(partial)) === file.size && (await hashOf(partial, file)) === file.hash) return;
  await rm(partial);
  throw new HaftError("download_failed", `${subject} arrived damaged, and was deleted`, {
    hint: "Run the command again. If it keeps happening, check HF_ENDPOINT and any proxy.",
    details: { passing: true },
  });
}

async function append(response: HubResponse, output: FileHandle, start: number, download: Download): Promise<void> {
  const failedWrite = (error: unknown): never => {
    throw fileError(error, "write", download.destination);
  };
  // A server may ignore the range and send the whole file.
  let done = response.statusCode === 206 ? start : 0;
  if (done !== start) await output.truncate(0).catch(failedWrite);
  for await (const chunk of response.body) {
    await output.appendFile(chunk).catch(failedWrite);
    done += chunk.length;
    if (done > download.file.size) return;
    download.onBytes(done);
  }
  if (done < download.file.size) throw new Error("the connection closed early");
}

async function hashOf(path: string, { hash, size }: HubFile): Promise<string> {
  const { createHash } = await import("node:crypto");
  const digest = hash.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 22 })) digest.update(chunk);
  return digest.digest("hex");
}
