import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { errorMessage, HaftError } from "../../base/index.js";
import { ensureRuntime, type Runtime, type RuntimeOptions } from "../../system/node.js";

const BULLMQ: Runtime = {
  name: "bullmq",
  packages: { bullmq: "6.9.0", ioredis: "6.2.0" },
  bytes: 15e6,
  omitOptional: true,
};

export interface Libraries {
  Queue: typeof Queue;
  Worker: typeof Worker;
  Redis: typeof Redis;
}

/** BullMQ, and the copy of ioredis that it will itself load. */
export async function loadLibraries(options: RuntimeOptions): Promise<Libraries> {
  const { path } = await ensureRuntime(BULLMQ, options);
  const load = createRequire(join(realpathSync(path), "package.json"));
  try {
    const { Queue, Worker } = load(path);
    return { Queue, Worker, Redis: load("ioredis") };
  } catch (cause) {
    const [reason] = errorMessage(cause).split("\n");
    throw new HaftError("missing_dependency", `bullmq in ${path} does not load: ${reason}`, {
      hint: "Install both parts: npm install bullmq ioredis",
      cause,
    });
  }
}
