import { rename } from "node:fs/promises";
import { retry } from "../base/index.js";
import { systemErrorCode } from "./file-errors.js";

const BUSY = ["EPERM", "EACCES", "EBUSY"];

/** On Windows a virus scanner or a reader can hold a file for a moment, so `work` is tried for about two seconds. */
export function retryWhileBusy<T>(work: () => Promise<T>, platform = process.platform): Promise<T> {
  const shouldRetry = (error: unknown): boolean => platform === "win32" && BUSY.includes(systemErrorCode(error) ?? "");
  return retry(work, { retries: 6, firstDelayMs: 35, shouldRetry });
}

export function moveIntoPlace(from: string, to: string): Promise<void> {
  return retryWhileBusy(() => rename(from, to));
}
