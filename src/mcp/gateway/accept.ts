import { setMaxListeners } from "node:events";
import { describeError, HaftError, nearest } from "../../base/index.js";
import { compareWithLock, instructionsOwner, type LockChange, pinTools, type ToolLock } from "../../guard/index.js";
import { updateLock } from "../../guard/node.js";
import { connectMcp, type McpServer, readServerTools, type ServerTools } from "../../sources/node.js";
import type { LockPlace } from "./lock-source.js";
import { nameMatcher, serverPrefixes, toolMatcher } from "./names.js";

type Offered = ServerTools & { prefix: string };

interface ListOptions {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  onWarning(message: string): void;
}

/** What a gateway would be offered. As there, a server that is down or a broken definition is only warned of. */
export async function listOffered(servers: readonly McpServer[], options: ListOptions): Promise<Offered[]> {
  const { timeoutMs, onWarning } = options;
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  // Each server listens to it, and Node would call more than ten listeners a leak.
  setMaxListeners(0, signal);
  const prefixes = serverPrefixes(servers.map(({ name }) => name));
  const list = async (server: McpServer): Promise<ServerTools> => {
    const connection = await connectMcp(server, { timeoutMs, signal, wholeTree: true, listener: {} });
    const definitions = await connection.listTools({ timeoutMs, signal }).finally(() => connection.close());
    const tools = readServerTools(server.name, definitions, { execute: true, onWarning });
    return { name: server.name, instructions: connection.instructions, tools };
  };
  const outcomes = await Promise.allSettled(servers.map(list));
  signal.throwIfAborted();
  const failures = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
  if (failures.length === servers.length) throw failures[0];
  for (const failure of failures) onWarning(describeError(failure));
  return outcomes.flatMap((outcome, at) =>
    outcome.status === "fulfilled" ? [{ ...outcome.value, prefix: prefixes[at] as string }] : [],
  );
}

/** The tools and instructions that a gateway holds back under this lock. */
export function unaccepted(offered: readonly ServerTools[], lock: ToolLock, source: string | undefined): LockChange[] {
  const tools = offered.flatMap((server) => server.tools);
  return compareWithLock(tools, lock, { servers: offered, source }).filter(({ status }) => status !== "removed");
}

/** Pins what the patterns name, as it is now, and leaves every other pin as it was. */
export async function acceptOffered(
  offered: readonly Offered[],
  patterns: readonly string[],
  { path, source }: LockPlace,
): Promise<{ accepted: LockChange[]; lock: ToolLock }> {
  const names = offered.flatMap(({ name, prefix, tools, instructions }) =>
    [...tools.map((tool) => tool.name), ...(instructions ? [instructionsOwner(name)] : [])].flatMap((own) => [
      own,
      `${prefix}__${own}`,
    ]),
  );
  const stray = patterns.find((pattern) => !names.some(nameMatcher([pattern])));
  if (stray !== undefined) {
    const meant = nearest(stray, names);
    throw new HaftError("unknown_id", `no tool fits ${JSON.stringify(stray)}, so nothing was accepted`, {
      hint: meant ? `Did you mean ${JSON.stringify(meant)}?` : "Give a tool's name, or SERVER__NAME.",
    });
  }
  const fits = toolMatcher(patterns, offered);
  const servers = offered.map((server): ServerTools => {
    const { name, tools, instructions } = server;
    const isChosen = (ownName: string): boolean => fits({ upstream: server, ownName });
    return {
      name,
      tools: tools.filter((tool) => isChosen(tool.name)),
      instructions: isChosen(instructionsOwner(name)) ? instructions : undefined,
    };
  });
  let accepted: LockChange[] = [];
  const lock = await updateLock(path, (old) => {
    accepted = unaccepted(servers, old, source);
    const tools = servers.flatMap((server) => server.tools);
    return pinTools(tools, old, { servers, source, keepsOthers: true });
  });
  return { accepted, lock };
}
