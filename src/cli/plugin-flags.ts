import { HaftError, unknownIdError } from "../base/index.js";
import type { Tool } from "../tools/index.js";
import { openModuleTools, setupError } from "../workflow/node.js";
import type { Flag, FlagValues } from "./command.js";
import { containTools } from "./contain-tools.js";
import type { Io } from "./io.js";
import { openWorkspace, workspaceFlags } from "./workflow-flags.js";

export const pluginFlags = {
  plugin: { type: "string", value: "NAME", help: "A file in the workspace's tools folder" },
  module: { type: "string", value: "MODULE:NAME", help: "Tools of an installed Python module, or a file anywhere" },
  ...workspaceFlags,
} as const satisfies Record<string, Flag>;

/** Starts the tools that the flags name, and stops them once `use` has ended. */
export async function withPlugin<Result>(
  flags: FlagValues<typeof pluginFlags>,
  io: Io,
  use: (tools: Tool[]) => Result | Promise<Result>,
): Promise<Result> {
  const { plugin, module } = flags;
  if (plugin === undefined && module === undefined)
    throw new HaftError("invalid_option", "no tools are named", {
      hint: "Give --plugin NAME or --module MODULE:NAME.",
    });
  const options = { warn: io.warn, resultsAs: "json" } as const;
  const { tools, close } =
    module === undefined
      ? await (await openWorkspace(flags, io)).openTools(plugin ?? "", options)
      : await openModuleTools(module, { ...options, env: io.env });
  const release = containTools(io);
  try {
    return await use(tools);
  } finally {
    release();
    await close();
  }
}

export function toolNamed(name: string, tools: readonly Tool[]): Tool {
  const tool = tools.find((each) => each.name === name);
  if (tool) return tool;
  const names = tools.map((each) => each.name);
  throw setupError(unknownIdError("tool", name, names));
}
