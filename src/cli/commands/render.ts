import { stripVTControlCharacters } from "node:util";
import { formatCount, plural, printable, stringifyJson } from "../../base/index.js";
import { STUDY_CREDIT } from "../../evidence/index.js";
import {
  compareFormats,
  type FormatComparisonRow,
  getFormat,
  PERSONAS,
  type RenderResult,
  render,
  type StyleOptions,
  type TokenCounter,
} from "../../formats/index.js";
import {
  compileGrammar,
  compileReplySchema,
  type GrammarOptions,
  getProtocol,
  PROTOCOLS,
} from "../../protocols/index.js";
import { writeFileAtomic } from "../../system/node.js";
import { NAME_CASES, type Tool } from "../../tools/index.js";
import { defineCommand, type Outcome } from "../command.js";
import { fetchOptions } from "../fetch-progress.js";
import type { Io } from "../io.js";
import { usageError } from "../parse-arguments.js";
import { table } from "../table.js";
import { fromFlag, openTools, toolsArgument } from "../tools-input.js";

const SCHEMA_PROTOCOL = "json_reply";

export const command = defineCommand({
  details:
    "Prints the tool block, the protocol's instruction and the block's size. `haft evidence formats` lists the formats.",
  examples: [
    "haft render tools.json --format xml_schema",
    'haft render tools.json --format typescript --request "Weather in Oslo?" --messages',
    "haft render tools.json --compare --tokenizer hf:HuggingFaceTB/SmolLM2-135M-Instruct",
    "haft render tools.json --grammar gbnf --protocol tool_call_tags",
  ],
  args: { tools: toolsArgument },
  flags: {
    from: fromFlag,
    format: { type: "string", value: "ID", help: "The format. Required unless --compare or --grammar is given" },
    protocol: {
      type: "string",
      value: "ID",
      help: "How the model is asked to answer. The default is the format's own",
    },
    request: { type: "string", value: "TEXT", help: "The user's request, for --messages" },
    descriptions: { type: "switch", help: "Keep or leave out descriptions" },
    constraints: { type: "switch", help: "Keep or leave out bounds, lengths and patterns" },
    defaults: { type: "switch", help: "Keep or leave out default values" },
    returns: { type: "switch", help: "Keep or leave out what tools return" },
    minify: { type: "boolean", help: "Drop the white space of formats that are indented JSON" },
    case: { type: "string", choices: NAME_CASES, default: "as_is", help: "Rename tools and fields to a convention" },
    persona: { type: "string", choices: PERSONAS, default: "agent", help: "The system prompt's opening" },
    trustLine: { type: "boolean", help: "Add a sentence that calls the tool definitions untrusted" },
    nullClause: { type: "switch", help: "Keep or leave out the sentence that allows an answer with no call" },
    messages: { type: "boolean", help: "Print the chat messages as JSON" },
    compare: { type: "boolean", help: "Print the size in each format instead, smallest first" },
    formats: { type: "list", commas: true, value: "ID,ID", help: "The formats for --compare. The default is all 129" },
    grammar: {
      type: "string",
      choices: ["gbnf", "json-schema"],
      help: "Print what holds a model to valid calls instead",
    },
    toolChoice: {
      type: "string",
      value: "CHOICE",
      help: "For --grammar: auto (the default), required, none or a tool's name",
    },
    parallelCalls: { type: "switch", help: "For --grammar: allow several calls in a reply, or just one" },
    strict: { type: "boolean", help: "For --grammar json-schema: keep to OpenAI's strict subset" },
    tokenizer: {
      type: "string",
      value: "SOURCE",
      help: "Count real tokens: a tokenizer.json, a folder or hf:owner/repo",
    },
    out: { type: "string", value: "PATH", help: "Write the output to a file" },
  },
  async run({ args, flags, io }) {
    const { format, formats, compare, grammar, out, tokenizer } = flags;
    if (!compare && !grammar && format === undefined)
      throw usageError("--format is required", "Name a format, or pass --compare to see them all.");
    if (!compare && formats) io.warn("--formats has no effect without --compare");
    if (compare && flags.messages) throw usageError("--messages cannot be used with --compare", "Drop one of them.");
    if (grammar && (compare || flags.messages))
      throw usageError(`--grammar cannot be used with ${compare ? "--compare" : "--messages"}`, "Drop one of them.");
    if (!grammar && (flags.toolChoice ?? flags.parallelCalls) !== undefined)
      io.warn("--tool-choice and --parallel-calls have no effect without --grammar");
    if (flags.strict && grammar !== "json-schema") io.warn("--strict has no effect without --grammar json-schema");
    if (grammar && flags.case !== "as_is") io.warn("--case has no effect on a grammar, which has the declared names");
    if (flags.messages && flags.request === undefined)
      throw usageError("--messages needs a request", "Add --request TEXT.");
    // A mistyped id is reported before a server is started or a tokenizer fetched.
    for (const id of formats ?? (format === undefined ? [] : [format])) getFormat(id);

    const tools = await openTools(args.tools, flags, io);
    const options: StyleOptions & { countTokens?: TokenCounter } = {
      ...flags,
      countTokens: await openTokenizer(tokenizer, io),
    };
    const save = async (json: unknown, body: () => string, footer = ""): Promise<Outcome> => {
      if (out === undefined) return { json, text: () => [body(), footer].filter(Boolean).join("\n\n") };
      await writeFileAtomic(out, `${flags.json ? stringifyJson(json, 2) : stripVTControlCharacters(body())}\n`);
      return { json, text: [footer, `Wrote ${printable(out)}`].filter(Boolean).join("\n") };
    };

    const calling = { toolChoice: toolChoiceOf(flags.toolChoice), parallelCalls: flags.parallelCalls };
    if (grammar === "json-schema") {
      if (flags.protocol !== undefined && flags.protocol !== SCHEMA_PROTOCOL)
        io.warn(`--protocol has no effect: the schema describes a reply in ${SCHEMA_PROTOCOL}`);
      const schema = compileReplySchema(tools, { ...calling, strict: flags.strict });
      return save({ protocol_id: SCHEMA_PROTOCOL, json_schema: schema }, () => printable(stringifyJson(schema, 2)));
    }
    if (grammar) {
      const protocol = flags.protocol ?? (format === undefined ? "tool_call_tags" : getFormat(format).defaultProtocol);
      const gbnf = gbnfOf(tools, { ...calling, protocol });
      return save({ protocol_id: protocol, gbnf }, () => gbnf.trimEnd());
    }
    if (compare || format === undefined) {
      const comparison = compareFormats(tools, { ...options, formats });
      return save(comparison, () => comparisonTable(comparison.rows, tokenizer, io));
    }
    const result = render(tools, { ...flags, ...options, format });
    for (const warning of result.warnings) io.warn(warning);
    if (flags.messages && !flags.json) return save(result, () => printable(stringifyJson(result.messages, 2)));
    return save(
      result,
      () => printable(`${result.tool_block}\n\n${result.instructions}`.trim()),
      sizeLine(result, tokenizer),
    );
  },
});

function toolChoiceOf(choice = "auto"): GrammarOptions["toolChoice"] {
  return choice === "auto" || choice === "required" || choice === "none" ? choice : { name: choice };
}

function gbnfOf(tools: readonly Tool[], options: GrammarOptions): string {
  const gbnf = compileGrammar(tools, options);
  if (gbnf !== undefined) return gbnf;
  const others = PROTOCOLS.filter(({ grammar }) => grammar).map(({ id }) => id);
  throw usageError(
    `the protocol ${getProtocol(options.protocol).id} has no grammar`,
    `Pass --protocol with one of ${others.join(", ")}.`,
  );
}

async function openTokenizer(source: string | undefined, io: Io): Promise<TokenCounter | undefined> {
  if (source === undefined) return undefined;
  const { loadTokenizer } = await import("../../formats/node.js");
  return loadTokenizer(source, fetchOptions(io));
}

function tokenBasis(tokenizer: string | undefined): string {
  return tokenizer === undefined ? "estimated as characters / 4" : `counted by ${printable(tokenizer)}`;
}

function sizeLine(
  { format_id, chars, tokens, tokens_are_estimated }: RenderResult,
  tokenizer: string | undefined,
): string {
  const about = tokens_are_estimated ? "about " : "";
  return `${format_id}: ${plural(chars, "char")}, ${about}${plural(tokens, "token")} (${tokenBasis(tokenizer)})`;
}

function comparisonTable(rows: readonly FormatComparisonRow[], tokenizer: string | undefined, io: Io): string {
  const percent = (value: number | null): string => (value === null ? "" : `${value.toFixed(2)}%`);
  const numeric = ["tokens", "study accuracy", "paper accuracy"].map((title) => ({ title, align: "right" as const }));
  const cells = rows.map((row) => [
    row.format_id + (row.novel ? " (novel)" : ""),
    row.family,
    row.tokens === null ? `failed: ${printable(row.error ?? "")}` : formatCount(row.tokens),
    percent(row.study_accuracy),
    percent(row.paper_accuracy),
  ]);
  return [
    table(["format", "family", ...numeric], cells, io),
    "",
    `Tokens are ${tokenBasis(tokenizer)}. The two accuracies come from different runs, so compare only within a column.`,
    STUDY_CREDIT,
  ].join("\n");
}
