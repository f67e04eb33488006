import { enforceLimit, HaftError, unknownIdError } from "../base/index.js";
import type { Tool, ValidateOptions } from "../tools/index.js";
import { Collector, type Found } from "./collector.js";
import { ALWAYS_READ } from "./dialects/markup.js";
import { readReasoning } from "./dialects/reasoning.js";
import { doubtfulStarts } from "./doubts.js";
import type { JudgeOptions } from "./judge.js";
import { type NativeCall, readNativeCall } from "./native-calls.js";
import type { Protocol } from "./protocol.js";
import { Cursor, runToEnd, type Task } from "./reading/cursor.js";
import { Reading } from "./reading/reading.js";
import { Scanner } from "./reading/scanner.js";
import { SyntaxSet } from "./reading/syntax-set.js";
import { ToolIndex } from "./reading/tool-index.js";
import { getProtocol, LENIENT_SYNTAXES } from "./registry.js";
import { isReport } from "./reports.js";
import { type ParseResult, type ReplyEvent, RULES, type Rule } from "./result.js";
import { summarize } from "./summarize.js";

export interface ParseOptions extends ValidateOptions {
  tools: readonly Tool[];
  /** What the model was asked to write. `auto` reads a reply whose protocol is unknown, and is always lenient. */
  protocol: string | Protocol;
  /** Also read every other syntax, repair broken syntax and coerce values by the schema. */
  lenient?: boolean;
  rule?: Rule;
  /** False skips validation. */
  validate?: boolean;
  /** The chat template already opened a reasoning block. Saying so avoids a `retract`. */
  startsInReasoning?: boolean;
}

/** What only the caller can know about how a reply ended. */
export interface ReplyEnding {
  /** The model was stopped by a token limit, so a value that reaches the end of the text may be incomplete. */
  cutOff?: boolean;
  /** Calls that the endpoint parsed itself. They are repaired and validated like any other. */
  nativeCalls?: readonly NativeCall[];
  /** Earlier calls of the conversation that succeeded. An answer that only tells of them is text. */
  succeededCalls?: readonly NativeCall[];
}

export interface ReplyParser {
  /** Takes the next piece of the reply, and returns what it settled. */
  push(chunk: string): ReplyEvent[];
  /** The last events, closed by `done`. */
  end(ending?: ReplyEnding): ReplyEvent[];
}

export function createReplyParser(options: ParseOptions): ReplyParser {
  const parser = new Parser(options, true);
  return {
    push(chunk) {
      parser.push(chunk);
      return parser.collector.drain();
    },
    end(ending = {}) {
      const result = parser.end("", ending);
      return [...parser.collector.drain(), { type: "done", result }];
    },
  };
}

/** Reads a whole reply: the streaming parser, given one chunk. A bad reply is a result, never an error. */
export function parseReply(text: string, options: ParseOptions & ReplyEnding): ParseResult {
  return new Parser(options, false).end(text, options);
}

class Parser {
  readonly collector: Collector;
  readonly #options: ParseOptions;
  readonly #judging: JudgeOptions;
  readonly #reading: Reading;
  readonly #task: Task;
  #length = 0;
  /** Half of a character, held until its other half comes. */
  #highSurrogate = "";

  constructor(options: ParseOptions, streams: boolean) {
    this.#options = options;
    this.#judging = judgeOptions(options);
    const { lenient } = this.#judging;
    this.collector = new Collector(this.#judging, streams);
    this.#reading = new Reading(new Cursor(), ToolIndex.of(options.tools), this.collector, lenient);
    this.#task = this.#scan(this.#reading);
  }

  #scan(reading: Reading): Task {
    const scanner = new Scanner(reading, syntaxesFor(this.#judging.protocol, this.#judging.lenient));
    return this.#options.startsInReasoning ? afterReasoning(reading, scanner) : scanner.scan();
  }

  push(chunk: string): void {
    const text = this.#admit(chunk);
    const last = text.charCodeAt(text.length - 1);
    this.#highSurrogate = last >= 0xd800 && last <= 0xdbff ? text.slice(-1) : "";
    this.#reading.input.append(this.#highSurrogate ? text.slice(0, -1) : text);
    this.#task.next();
  }

  end(lastChunk: string, { cutOff = false, nativeCalls = [], succeededCalls = [] }: ReplyEnding): ParseResult {
    const reading = this.#reading;
    reading.input.append(this.#admit(lastChunk));
    reading.input.ended = true;
    reading.cutOff = cutOff;
    runToEnd(this.#task);
    this.#rereadDoubtfulCallsAsText(nativeCalls.length > 0, succeededCalls);
    const native = nativeCalls.map((call, at) =>
      readNativeCall(call, at, reading.tools, { ...this.#judging, cutOff: cutOff && at === nativeCalls.length - 1 }),
    );
    const { found, prose, thoughts, declared } = this.collector;
    const mayHideCall = found.length + native.length === 0 || reading.passedOverCall || /[<[]/.test(prose);
    const missed = !this.#judging.lenient && mayHideCall ? this.#readLeniently(cutOff) : [];
    const reply = {
      native,
      found,
      missed,
      text: prose,
      reasoning: thoughts,
      sawReasoning: reading.sawReasoning,
      declared,
      cutOff,
    };
    return summarize(reply, this.#judging);
  }

  #admit(chunk: string): string {
    if (this.#reading.input.ended)
      throw new HaftError("invalid_option", "the reply has already ended", {
        hint: "Make a new parser for each reply.",
      });
    if (typeof chunk !== "string")
      throw new HaftError("invalid_option", "a reply must be a string", { hint: "Decode it to text first." });
    this.#length += chunk.length;
    enforceLimit("replyBytes", this.#length, "the reply");
    return this.#highSurrogate + chunk;
  }

  #rereadDoubtfulCallsAsText(hasNativeCalls: boolean, succeeded: readonly NativeCall[]): void {
    const { input, tools, lenient, cutOff } = this.#reading;
    const { found, prose } = this.collector;
    if (found.length === 0) return;
    const isNative = this.#judging.protocol?.id === "native";
    const readAsText = isReport(found, succeeded, { whole: () => input.since(0), prose, isNative })
      ? new Set(found.map(({ draft }) => draft.start))
      : doubtfulStarts(found, hasNativeCalls, prose);
    if (readAsText.size === 0) return;
    this.collector.retract("");
    const again = new Reading(Cursor.over(input.since(0)), tools, this.collector, lenient);
    runToEnd(this.#scan(Object.assign(again, { readAsText, cutOff })));
  }

  /** What lenient parsing would find shows whether strict parsing missed a call in another syntax. */
  #readLeniently(cutOff: boolean): Found[] {
    const { protocol } = this.#judging;
    const parser = new Parser(
      { ...this.#options, protocol: protocol ?? "auto", lenient: true, rule: "main", validate: false },
      false,
    );
    parser.end(this.#reading.input.since(0), { cutOff });
    return parser.collector.found;
  }
}

function* afterReasoning(reading: Reading, scanner: Scanner): Task {
  yield* readReasoning(reading);
  yield* scanner.scan();
}

function judgeOptions({
  protocol,
  lenient = false,
  rule = "main",
  validate = true,
  undeclared,
}: ParseOptions): JudgeOptions {
  if (!RULES.includes(rule)) throw unknownIdError("rule", rule, RULES);
  const known = protocol === "auto" ? undefined : getProtocol(protocol);
  if (rule === "as_written" && (lenient || !known)) {
    throw new HaftError("invalid_option", "the rule as_written accepts no lenient parsing", {
      hint: "Name the protocol and parse strictly, or choose another rule.",
    });
  }
  return { protocol: known, lenient: lenient || !known, rule, validate, undeclared };
}

const strictSets = new WeakMap<object, SyntaxSet>();
const lenientSets = new WeakMap<object, SyntaxSet>();

function syntaxesFor(protocol: Protocol | undefined, lenient: boolean): SyntaxSet {
  const sets = lenient ? lenientSets : strictSets;
  const key = protocol ?? LENIENT_SYNTAXES;
  let set = sets.get(key);
  if (!set) {
    set = new SyntaxSet(protocol?.syntaxes ?? [], lenient ? [...LENIENT_SYNTAXES, ...ALWAYS_READ] : ALWAYS_READ);
    sets.set(key, set);
  }
  return set;
}
