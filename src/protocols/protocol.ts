import { HaftError, type JsonObject, jsonEqual, mapValues } from "../base/index.js";
import { argumentsView, coerceArguments, NameTable, type Tool, type ToolCall } from "../tools/index.js";
import { ALWAYS_READ } from "./dialects/markup.js";
import type { CallGrammar, GrammarContext } from "./grammar/call-grammar.js";
import { Cursor, runToEnd } from "./reading/cursor.js";
import { type Draft, Reading, silentListener } from "./reading/reading.js";
import { Scanner } from "./reading/scanner.js";
import type { Syntax } from "./reading/syntax.js";
import { SyntaxSet } from "./reading/syntax-set.js";
import { ToolIndex } from "./reading/tool-index.js";

/** How a model writes its calls. */
export interface Protocol {
  readonly id: string;
  readonly summary: string;
  /** What the model is told. It is the same for any tools. */
  readonly instruction: string;
  /** Its reader: the syntaxes that strict parsing takes. */
  readonly syntaxes: readonly Syntax[];
  /** How to hold a model to it. See `compileGrammar`. */
  readonly grammar?: CallGrammar;
  /** An empty reply is its way of making no call. */
  readonly silenceDeclares?: boolean;
  /** Null for an optional field that cannot be null leaves the field out, as strict schemas must have it. */
  readonly nullOmits?: boolean;
  /** Why it refuses arguments that are well formed, if it does. */
  refuses?(args: JsonObject): string | undefined;
  /** Text that reads back as exactly `calls`. It throws `cannot_write_call` for a value that the protocol cannot carry. */
  write(calls: readonly ToolCall[], tools?: readonly Tool[]): string;
}

/** What a writer knows of the call that it writes. */
export interface CallContext extends Pick<GrammarContext, "name"> {
  tool: Tool;
  /** The arguments in order, with their keys spelled like the name. */
  entries(allowed: (name: string) => boolean): [key: string, value: JsonObject[string]][];
}

export interface ProtocolDefinition extends Omit<Protocol, "write"> {
  writeCall(call: ToolCall, context: CallContext): string;
  /** Puts the written calls together. The default is one a line. */
  join?(written: readonly string[]): string;
}

export function defineProtocol({
  writeCall,
  join = (lines) => lines.join("\n"),
  ...definition
}: ProtocolDefinition): Protocol {
  const write = (calls: readonly ToolCall[], tools: readonly Tool[] = []): string => {
    const implied = impliedTools(calls, tools);
    // The index of a list is kept, so the list is not copied without need.
    const index = ToolIndex.of(implied.length === 0 ? tools : [...tools, ...implied]);
    const text = join(calls.map((call) => writeCall(call, contextOf(call, index))));
    // Reading it back is the one check that holds for every protocol and every value.
    const drafts = readDrafts(text, definition.syntaxes, index);
    const lost = calls.find((call, at) => !isSameCall(drafts[at], call) || definition.refuses?.(call.arguments));
    if (!lost && drafts.length === calls.length) return text;
    throw new HaftError(
      "cannot_write_call",
      `${definition.id} cannot carry the call to ${(lost ?? calls[0])?.name} unchanged`,
      {
        hint: "Use a protocol that carries any value, such as json_object.",
        details: { protocol: definition.id },
      },
    );
  };
  return { ...definition, write };
}

/** For a call to a tool that was not given: a schema with the types of the call's own arguments. */
function impliedTools(calls: readonly ToolCall[], given: readonly Tool[]): Tool[] {
  const schemas = new Map<string, Record<string, { type: string[] }>>();
  for (const call of calls.filter(({ name }) => !given.some((tool) => tool.name === name))) {
    const known = schemas.get(call.name) ?? {};
    const types = mapValues(call.arguments, (value, key) => {
      const type =
        value === null ? "null" : Array.isArray(value) ? "array" : typeof value === "bigint" ? "number" : typeof value;
      return { type: [...new Set([...(Object.hasOwn(known, key) ? (known[key]?.type ?? []) : []), type])] };
    });
    schemas.set(call.name, { ...known, ...types });
  }
  return [...schemas].map(([name, properties]) => ({
    name,
    description: "",
    inputSchema: { type: "object", properties },
  }));
}

export function spellingsOf(tool: Tool, index: ToolIndex): Pick<GrammarContext, "name" | "key"> {
  const keys = new NameTable(argumentsView(tool).fields.map((field) => field.name));
  return {
    name: (allowed) => (allowed(tool.name) ? tool.name : index.names.show(tool.name, "snake")),
    key: (declared, allowed) => (allowed(declared) ? declared : keys.show(declared, "snake")),
  };
}

function contextOf(call: ToolCall, index: ToolIndex): CallContext {
  const tool = index.find(call.name) as Tool;
  const { name, key } = spellingsOf(tool, index);
  return {
    tool,
    name,
    entries: (allowed) => Object.entries(call.arguments).map(([declared, value]) => [key(declared, allowed), value]),
  };
}

function readDrafts(text: string, syntaxes: readonly Syntax[], tools: ToolIndex): Draft[] {
  const drafts: Draft[] = [];
  const listener = {
    ...silentListener,
    call: (draft: Draft) => void drafts.push(draft),
    retract: () => void drafts.splice(0),
  };
  runToEnd(
    new Scanner(new Reading(Cursor.over(text), tools, listener, false), new SyntaxSet(syntaxes, ALWAYS_READ)).scan(),
  );
  return drafts;
}

function isSameCall(draft: Draft | undefined, call: ToolCall): boolean {
  if (!draft?.arguments || draft.tool?.name !== call.name || draft.failure || draft.repairs.length > 0) return false;
  return jsonEqual(coerceArguments(draft.tool, draft.arguments, { values: false }).value, call.arguments);
}
