import { type Node as JsonNode, parseTree } from "jsonc-parser";
import { parseJsonRecords, stringifyJson } from "../base/index.js";
import type { Edit } from "./edits.js";
import type { Path } from "./fields.js";
import type { Span } from "./sentences.js";

/** A value in the text of a file. */
interface Place extends Span {
  text?: string;
  children: Map<string, Place>;
}

const SCHEMA_KEYS: Record<string, RegExp> = {
  inputSchema: /^(input_?schema|parameters(_?json_?schema)?)$/i,
  outputSchema: /^(output_?schema|response(_?json_?schema)?|returns)$/i,
};

/** Finds where tools are written in a JSON, JSON Lines or YAML file, whatever wraps them. */
export class ToolFile {
  readonly text: string;
  readonly #tools = new Map<string, Place>();

  static async parse(text: string, notation: "json" | "yaml"): Promise<ToolFile> {
    return new ToolFile(text, notation === "json" ? jsonDocuments(text) : await yamlDocuments(text));
  }

  private constructor(text: string, documents: readonly Place[]) {
    this.text = text;
    for (const document of documents) this.#findTools(document);
  }

  /** Whether the tools are in the `ir` shape, whose parameters are no JSON Schema. */
  get isIr(): boolean {
    return [...this.#tools.values()].some(({ children }) => children.has("params"));
  }

  /** Where a part of a tool is written, or failing that the tool's name. */
  locate(tool: string, path: Path): Span | undefined {
    return this.#find(tool, path) ?? this.#find(tool, ["name"]);
  }

  /** The text with only the edited values changed, or `undefined` if one of them cannot be found in it. */
  rewrite(tools: readonly { name: string; edits: readonly Edit[] }[]): string | undefined {
    const changes = new Map<Place, string>();
    for (const { name, edits } of tools) {
      for (const { path, value } of edits) {
        const place = this.#find(name, path);
        if (!place) return undefined;
        changes.set(place, stringifyJson(value));
      }
    }
    let written = "";
    let position = 0;
    for (const [{ start, end }, value] of [...changes].sort(([a], [b]) => a.start - b.start)) {
      written += this.text.slice(position, start) + value;
      // A YAML block takes in the line break after it.
      position = start + this.text.slice(start, end).trimEnd().length;
    }
    return written + this.text.slice(position);
  }

  #find(tool: string, path: Path): Place | undefined {
    const root = this.#tools.get(tool);
    if (path[0] === "extras") return descend(root, path.slice(2));
    const spelling = SCHEMA_KEYS[String(path[0])];
    if (!spelling) return descend(root, path);
    const schema = [...(root?.children ?? [])].find(([key]) => spelling.test(key))?.[1];
    // Bedrock wraps the schema once more.
    return descend(schema, path.slice(1)) ?? descend(schema, ["json", ...path.slice(1)]);
  }

  #findTools(place: Place): void {
    const name = place.children.get("name")?.text;
    const isWrapper = ["tools", "functions", "function"].some((key) => place.children.has(key));
    if (name === undefined || isWrapper) for (const child of place.children.values()) this.#findTools(child);
    else if (place.children.size >= (this.#tools.get(name)?.children.size ?? 0)) this.#tools.set(name, place);
  }
}

function descend(root: Place | undefined, path: Path): Place | undefined {
  return path.reduce((place, key) => place?.children.get(String(key)), root);
}

function jsonDocuments(text: string): Place[] {
  const numbers = new Set(parseJsonRecords(text).map(({ line }) => line));
  // Only the lines that were read as records: one in a comment may hold an older copy of a tool.
  const lines = (): RegExpExecArray[] =>
    [...text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)].filter((_, at) => numbers.has(at + 1));
  const records = numbers.size > 1 ? lines() : [{ 0: text, index: 0 }];
  return records.flatMap(({ 0: record, index }) => {
    const tree = parseTree(record, [], { allowTrailingComma: true });
    return tree ? [fromJson(tree, index)] : [];
  });
}

function fromJson(node: JsonNode, base: number): Place {
  const children = new Map<string, Place>();
  for (const [index, child] of (node.children ?? []).entries()) {
    const [key, value] = child.type === "property" ? (child.children ?? []) : [{ value: index }, child];
    if (value) children.set(String(key?.value), fromJson(value, base));
  }
  const start = base + node.offset;
  return { start, end: start + node.length, children, ...(node.type === "string" && { text: node.value }) };
}

async function yamlDocuments(text: string): Promise<Place[]> {
  const { isMap, isNode, isScalar, isSeq, parseAllDocuments } = await import("yaml");
  const fromYaml = (node: unknown): Place => {
    const children = new Map<string, Place>();
    if (isSeq(node)) for (const [index, item] of node.items.entries()) children.set(String(index), fromYaml(item));
    if (isMap(node)) for (const { key, value } of node.items) children.set(String(key), fromYaml(value));
    const [start = 0, end = 0] = (isNode(node) && node.range) || [];
    return { start, end, children, ...(isScalar(node) && typeof node.value === "string" && { text: node.value }) };
  };
  return parseAllDocuments(text, { logLevel: "silent" }).map(({ contents }) => fromYaml(contents));
}
