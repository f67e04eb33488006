import { findProfile } from "../advisor/node.js";
import { errorMessage } from "../base/index.js";
import { STRICTNESSES } from "../guard/index.js";
import { findLock } from "../guard/node.js";
import { AIDS, type Aid } from "../loop/index.js";
import { createProxy, type ModelProxy, type ProxyOptions, type Recording } from "../proxy/index.js";
import { recordTraces, replayTraces } from "../proxy/node.js";
import type { Flag, FlagValues } from "./command.js";
import { usageError } from "./parse-arguments.js";
import { undeclaredFlag } from "./parse-flags.js";

/** The flags of `serve` for the routes under /v1. */
export const proxyFlags = {
  alias: { type: "list", value: "NAME=MODEL", help: "Proxy: answer NAME, where * is any text, with another model" },
  format: { type: "string", value: "ID", help: "Proxy: how the tools are shown, or auto to ask the advisor" },
  protocol: { type: "string", value: "ID", help: "Proxy: how calls are written, or native" },
  noProfile: { type: "boolean", help: "Proxy: ignore what `ab-test --save` stored" },
  guard: { type: "string", choices: STRICTNESSES, help: "Proxy: strip hidden instructions from clients' tools" },
  undeclared: undeclaredFlag,
  without: {
    type: "list",
    commas: true,
    value: "AID,...",
    help: `Proxy: switch off any of: ${AIDS.join(", ")}; or all`,
  },
  retries: { type: "integer", min: 0, default: 2, help: "Proxy: corrections after invalid calls" },
  searchOver: { type: "integer", min: 1, value: "N", help: "Proxy: search a list of more tools (default: show all)" },
  maxConcurrency: { type: "integer", min: 1, default: 512, help: "Proxy: the most requests at the model at once" },
  heartbeat: { type: "number", min: 0.01, default: 2, value: "SECONDS", help: "Proxy: a stream's longest silence" },
  record: { type: "string", value: "DIR", help: "Proxy: keep each conversation as a trace that `eval` reads" },
  replay: { type: "string", value: "DIR", help: "Proxy: answer from recorded traces, with no model" },
  replayMask: { type: "list", value: "REGEX", help: "Proxy: text that may differ from the recording; may be repeated" },
} as const satisfies Record<string, Flag>;

type ProxyFlags = FlagValues<typeof proxyFlags>;

export async function openProxy(
  flags: ProxyFlags,
  upstream: Pick<ProxyOptions, "model" | "open">,
  onWarning: (message: string) => void,
): Promise<ModelProxy> {
  const { format, protocol, guard, undeclared, retries, searchOver, maxConcurrency } = flags;
  const usesProfiles = !flags.noProfile && format === undefined && protocol === undefined;
  const profile = usesProfiles ? async (id: string) => (await findProfile(id))?.profile : undefined;
  // A damaged profile should stop the server, not each request.
  if (upstream.model) await profile?.(upstream.model.id);
  return createProxy({
    ...{ ...upstream, format, protocol, profile, guard, undeclared, retries, searchOver, maxConcurrency, onWarning },
    without: flags.without?.includes("all") ? AIDS : (flags.without as Aid[] | undefined),
    aliases: Object.fromEntries((flags.alias ?? []).map(readAlias)),
    lock: await findLock(),
    heartbeatMs: Math.round(flags.heartbeat * 1000),
    recording: await openRecording(flags, onWarning),
  });
}

function readAlias(text: string): [name: string, model: string] {
  const [, name, model] = /^\s*([^=]*[^=\s])\s*=\s*(\S.*?)\s*$/.exec(text) ?? [];
  if (name !== undefined && model !== undefined) return [name, model];
  throw usageError(`--alias ${JSON.stringify(text)} is not NAME=MODEL`, "Write it as 'claude-*=qwen3:8b'.");
}

function openRecording(flags: ProxyFlags, onWarning: (message: string) => void): Promise<Recording> | undefined {
  const { record, replay, replayMask = [] } = flags;
  if (record !== undefined && replay !== undefined)
    throw usageError("--record and --replay cannot be used together", "Record first, then start again to replay.");
  if (replay !== undefined) return replayTraces(replay, { mask: replayMask.map(readMask) });
  if (replayMask.length > 0) throw usageError("--replay-mask needs --replay", "Give --replay DIR.");
  return record === undefined ? undefined : recordTraces(record, { onWarning });
}

function readMask(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw usageError(`--replay-mask: ${errorMessage(error)}`, "Give a regular expression.");
  }
}
