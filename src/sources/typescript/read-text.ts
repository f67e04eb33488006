import { HaftError } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";

/** The functions that TypeScript text declares, as tools. Nothing in it runs, and it can name no file. */
export async function readTypeScriptText(
  text: string,
  { source, onWarning }: { source: string; onWarning?: (message: string) => void },
): Promise<Tool[]> {
  const { loadFunctionTools } = await import("./function-tools.js");
  const tools = await loadFunctionTools({ path: "/tools.ts", source, text, options: { onWarning }, isolated: true });
  if (tools?.length) return tools;
  throw new HaftError("invalid_tools", `${source} declares no function`, {
    hint: "Give TypeScript functions or JSON definitions. For a file or a module of tool values, use `haft convert`.",
  });
}
