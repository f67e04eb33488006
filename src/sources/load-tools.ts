import { HaftError, type Json, parseJsonRecords, unknownIdError } from "../base/index.js";
import { readText, sourceName } from "../system/node.js";
import { readTools, type Tool } from "../tools/index.js";
import { detectNotation, SOURCE_KINDS } from "./detect-kind.js";
import { readMcpConfig, serverEntries } from "./mcp/config.js";
import { type LoadToolsOptions, requireTrust, type SourceFile, type ToolSource } from "./tool-source.js";

/** The tools in a file of definitions, a source file or an MCP client configuration. */
export async function loadTools(path: string, options: LoadToolsOptions = {}): Promise<Tool[]> {
  return (await loadToolSource(path, options)).tools;
}

/** As `loadTools`, with what each MCP server said of itself. */
export async function loadToolSource(path: string, options: LoadToolsOptions = {}): Promise<ToolSource> {
  const { from = "auto" } = options;
  if (!SOURCE_KINDS.includes(from)) throw unknownIdError("kind of tool file", from, SOURCE_KINDS);
  const file = { path, source: sourceName(path), text: withoutFence(await readText(path, options)), options };
  if (file.text.trim() === "") return refuseIfEmpty([], file, "is empty", "Check that it was saved.");

  // Each reader is imported when it is needed, so that a JSON file loads none of them.
  switch (detectNotation(path, file.text, from)) {
    case "typescript": {
      const tools = await (await import("./typescript/load-typescript.js")).loadTypeScript(file);
      return refuseIfEmpty(tools, file, "exports no tools", "Export a function or a `defineTool` value.");
    }
    case "python": {
      const tools = await (await import("./python/load-python.js")).loadPython(file);
      return refuseIfEmpty(tools, file, "has no tools", "Add a top-level function whose name does not start with _.");
    }
    case "yaml":
      return loadDocuments((await import("./parse-yaml.js")).parseYamlDocuments(file.text, file.source), file);
    case "json":
      return loadDocuments(
        parseJsonRecords(file.text, file.source).map((record) => record.value),
        file,
      );
  }
}

/** Tools copied from a chat often keep their Markdown fence. Its lines are blanked, so that line numbers hold. */
export function withoutFence(text: string): string {
  const isFenced = /^\s*```\w*\s/.test(text) && text.trimEnd().endsWith("```");
  return isFenced
    ? text
        .trimEnd()
        .slice(0, -3)
        .replace(/```\w*/, "")
    : text;
}

async function loadDocuments(documents: Json[], file: SourceFile): Promise<ToolSource> {
  const { path, source, options } = file;
  const document = documents.length === 1 ? (documents[0] as Json) : documents;
  if (!serverEntries(document)) {
    const from = options.from === "python" || options.from === "typescript" ? "auto" : options.from;
    return { tools: readTools(document, { ...options, from, source }), servers: [] };
  }
  requireTrust(file, "start or contact its MCP servers");
  const { loadServerTools } = await import("./mcp/server-tools.js");
  const { tools, servers } = await loadServerTools(await readMcpConfig(document, path, options), options);
  return { ...refuseIfEmpty(tools, file, "has no server that lists a tool", "Add a server, or enable one."), servers };
}

function refuseIfEmpty(tools: Tool[], { source, options }: SourceFile, problem: string, hint: string): ToolSource {
  if (tools.length === 0 && !options.allowEmpty) throw new HaftError("invalid_tools", `${source} ${problem}`, { hint });
  return { tools, servers: [] };
}
