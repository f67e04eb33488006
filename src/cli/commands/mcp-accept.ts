import { existsSync } from "node:fs";
import { plural, printable, stringifyJson } from "../../base/index.js";
import { EMPTY_LOCK, escapeInvisible } from "../../guard/index.js";
import { loadLock } from "../../guard/node.js";
import { acceptOffered, listOffered, unaccepted } from "../../mcp/node.js";
import { defineCommand } from "../command.js";
import { gatewayLock, gatewayServers } from "../gateway-config.js";
import { describeChange } from "../output/guard.js";

export const command = defineCommand({
  details:
    "With no PATTERN it only shows what is new or has changed. A PATTERN is a tool's name or SERVER__NAME, with * for any text.",
  examples: [
    "haft mcp accept --config servers.json",
    "haft mcp accept --config servers.json create_issue 'files__*'",
    "haft mcp accept --config servers.json '*'",
  ],
  args: { pattern: { help: "The tools to pin as they are now", optional: true, many: true } },
  flags: {
    config: { type: "string", value: "FILE", required: true, help: "The gateway's servers" },
    lockFile: { type: "string", value: "PATH", help: "Use this file in place of the nearest haft.lock" },
    timeout: {
      type: "number",
      value: "SECONDS",
      min: 0.001,
      max: 86_400,
      default: 60,
      help: "How long to wait for a server",
    },
  },
  async run({ args: { pattern: patterns = [] }, flags, io }) {
    const place = gatewayLock(flags.config, flags.lockFile);
    const before = existsSync(place.path) ? await loadLock(place.path) : EMPTY_LOCK;
    const offered = await listOffered(await gatewayServers(flags.config, undefined, io), {
      timeoutMs: flags.timeout * 1000,
      signal: io.interruption(),
      onWarning: io.warn,
    });
    const isReview = patterns.length === 0;
    const { accepted, lock } = isReview
      ? { accepted: [], lock: before }
      : await acceptOffered(offered, patterns, place);
    const waiting = unaccepted(offered, lock, place.source);
    // Plain JSON would hand a terminal whatever invisible characters a description holds.
    if (flags.json) return { text: escapeInvisible(stringifyJson({ path: place.path, accepted, waiting }, 2)) };
    const summary = [
      !isReview && `Accepted ${plural(accepted.length, "change")} in ${printable(place.path)}.`,
      waiting.length === 0 ? "Nothing is waiting." : `Still to be accepted: ${plural(waiting.length, "change")}.`,
      isReview && waiting.length > 0 && "Name the tools that you trust, or '*' for all.",
    ];
    // A first lock would repeat every definition.
    const shown = isReview ? waiting : before === EMPTY_LOCK ? [] : accepted;
    const changes = shown.map((change) => describeChange(change, io).join("\n"));
    return { text: [...changes, summary.filter(Boolean).join(" ")].join("\n\n") };
  },
});
