import { unknownIdError } from "../../base/index.js";
import type { Tool } from "../../tools/index.js";
import { type Protocol, spellingsOf } from "../protocol.js";
import { REASONING_END } from "../reading/reasoning-tags.js";
import { ToolIndex } from "../reading/tool-index.js";
import { getProtocol } from "../registry.js";
import type { CallGrammar } from "./call-grammar.js";
import { charsIn } from "./char-set.js";
import { chars, choice, EMPTY, type Expression, NOTHING, optional, repeat, separated, sequence } from "./expression.js";
import { ANY_CHAR, ANY_TEXT, both, concat, containing, either, exactly, not } from "./language.js";
import { FIELD_ORDERS, type FieldOrder } from "./members.js";
import { patternLanguage } from "./pattern.js";
import { Rules } from "./rules.js";
import { type CallChoice, callableTools, mustCall, noValidCallError } from "./tool-choice.js";
import { Values } from "./values.js";
import { writeGbnf } from "./write-gbnf.js";

export interface GrammarOptions extends CallChoice {
  protocol: string | Protocol;
  /**
   * `optional`, the default: the reply may start with a `<think>` block. `open`: the chat template opened one.
   * `none`: the model does not reason, so a required call is forced from its first character.
   */
  reasoning?: "optional" | "open" | "none";
  /** `flexible`, the default, lets the model go back for an optional field. `schema` gives a smaller grammar. */
  fieldOrder?: FieldOrder;
}

/** The GBNF of a whole reply that may call `tools`, or `undefined` if the protocol has no grammar. */
export function compileGrammar(tools: readonly Tool[], options: GrammarOptions): string | undefined {
  const { grammar } = getProtocol(options.protocol);
  if (!grammar) return undefined;
  const rules = new Rules();
  const calls = callsRule(rules, grammar, tools, options);
  if (mustCall(options) && calls === NOTHING) throw noValidCallError(options);
  const answer = mustCall(options) ? calls : proseOrCalls(rules, grammar, calls);
  return writeGbnf(sequence(reasoningRule(rules, options), answer));
}

function callsRule(rules: Rules, grammar: CallGrammar, tools: readonly Tool[], options: GrammarOptions): Expression {
  const { fieldOrder = "flexible", parallelCalls = true } = options;
  if (!FIELD_ORDERS.includes(fieldOrder)) throw unknownIdError("field order", fieldOrder, FIELD_ORDERS);
  const values = new Values(rules, grammar.literal, fieldOrder);
  const index = ToolIndex.of(tools);
  const each = callableTools(tools, options).map((tool) => grammar.call(tool, { values, ...spellingsOf(tool, index) }));
  const call = rules.named("call", choice(each));
  return grammar.calls(call, (item, separator) => (parallelCalls ? separated(item, separator) : item));
}

function proseOrCalls(rules: Rules, grammar: CallGrammar, calls: Expression): Expression {
  const reserved = patternLanguage(grammar.reserved);
  const prose = reserved && rules.matching("prose", not(reserved));
  if (!prose) throw new RangeError(`no grammar can keep prose from holding ${grammar.reserved}`);
  const ending = rules.named("calls", choice([calls, grammar.noCall ?? NOTHING]));
  if (!grammar.breaks) return sequence(prose, optional(ending));
  return choice([ending, sequence(prose, optional(chars(charsIn(grammar.breaks)), ending))]);
}

function reasoningRule(rules: Rules, options: GrammarOptions): Expression {
  const { reasoning = "optional" } = options;
  if (reasoning === "none") return EMPTY;
  const closers = reasoning === "open" ? REASONING_END.list : ["</think>"];
  const closedEarlier = concat(containing(...closers), ANY_CHAR);
  const thoughts = rules.matching(
    "thoughts",
    both(concat(ANY_TEXT, either(...closers.map(exactly))), not(closedEarlier)),
  );
  // Where prose may follow, it takes the line breaks.
  const block = sequence(thoughts ?? NOTHING, mustCall(options) ? repeat(sequence("\n"), 0, 2) : EMPTY);
  return reasoning === "open" ? block : optional("<think>", block);
}
