import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HaftError } from "../../base/index.js";
import { fileError, systemErrorCode } from "../../system/node.js";

const TOUCH_MS = 10_000;
/** A claim left untouched for this long is dead, even if another process has since been given its number. */
const STALE_MS = 120_000;
const CLAIM = /^(.*)\.(\d+)-[\da-f]+\.lock$/;

const heldHere = new Set<string>();

/**
 * Claims a run for this process, and returns how to let it go. Unlike `withLock`, a claim names its process,
 * so a run that was killed can be resumed at once.
 */
export function claimRun(folder: string, runId: string): () => void {
  const path = join(folder, `${runId}.${process.pid}-${randomBytes(4).toString("hex")}.lock`);
  try {
    writeFileSync(path, "");
  } catch (error) {
    throw fileError(error, "write", folder);
  }
  heldHere.add(path);
  const timer = setInterval(() => utimes(path, new Date(), new Date(), () => {}), TOUCH_MS).unref();
  const release = (): void => {
    clearInterval(timer);
    heldHere.delete(path);
    rmSync(path, { force: true });
  };
  // Each claimant looks only after it has claimed, so two can never both find themselves alone.
  for (const other of claimsIn(folder).filter((claim) => claim.runId === runId && claim.path !== path)) {
    if (!isLive(other)) {
      rmSync(other.path, { force: true });
      continue;
    }
    release();
    throw new HaftError("cannot_resume", `the run ${runId} is under way in process ${other.pid}`, {
      hint: "Wait for it to end, or stop it.",
    });
  }
  return release;
}

export function runsUnderWay(folder: string): Set<string> {
  return new Set(claimsIn(folder).flatMap((claim) => (isLive(claim) ? claim.runId : [])));
}

interface Claim {
  path: string;
  runId: string;
  pid: number;
}

function claimsIn(folder: string): Claim[] {
  return readdirSync(folder).flatMap((name) => {
    const [, runId, pid] = CLAIM.exec(name) ?? [];
    return runId === undefined ? [] : { path: join(folder, name), runId, pid: Number(pid) };
  });
}

function isLive({ path, pid }: Claim): boolean {
  if (pid === process.pid) return heldHere.has(path);
  try {
    if (Date.now() - statSync(path).mtimeMs > STALE_MS) return false;
    process.kill(pid, 0);
    // A killed process answers until its parent has collected it, which in a container may be never.
    return process.platform !== "linux" || !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch (error) {
    return systemErrorCode(error) === "EPERM";
  }
}
