import { type Json, tryParseJson } from "../../base/index.js";
import { type CallGrammar, reservedMarkers } from "../grammar/call-grammar.js";
import { choice, NOTHING, sequence } from "../grammar/expression.js";
import { defineProtocol, type Protocol } from "../protocol.js";
import { Markers, SPACE, type Task } from "../reading/cursor.js";
import type { Reading } from "../reading/reading.js";
import { CUT_OFF, malformed, type Outcome, type Syntax, unexpected } from "../reading/syntax.js";
import { isName } from "../reading/words.js";
import { spacedJson } from "./spaced-json.js";
import { attribute, elementTags, parameterTags, TAG_END, type TagStyle } from "./tag-style.js";
import { readHeader, readTaggedArguments } from "./tagged-arguments.js";
import { type Elements, elementArguments } from "./xml-grammar.js";

/** A call whose opening tag carries `name="..."`. */
export function invokeSyntax(id: string, style: TagStyle): Syntax {
  return {
    id,
    openers: [`${style.callStart} `, `${style.callStart}\n`],
    closers: new Markers(style.callEnd),
    renests: true,
    *read(reading): Task<Outcome> {
      const header = yield* readHeader(reading, TAG_END);
      const name = attribute(header, "name");
      if (!name) throw malformed("the call's tag has no name");
      if (header.endsWith("/")) reading.finish(name, {});
      else yield* readTaggedArguments(reading, name, style);
      return "read";
    },
  };
}

const invokeTag = invokeSyntax("xml_call", parameterTags("<invoke", "</invoke>"));
const FUNCTION_TAGS = parameterTags("<function=", "</function>");

/** `<function=name>`, with Qwen3-Coder's parameters or Llama's JSON inside. */
export const functionTag: Syntax = {
  id: "function_tags",
  openers: ["<function="],
  closers: new Markers("</function>"),
  renests: true,
  *read(reading): Task<Outcome> {
    const { input } = reading;
    const name = (yield* input.take(/[^<>{\n]*/y, 256)).trim().replace(/^["']|["']$/g, "");
    if (name === "" || !(input.eat(">") || input.peek() === "{")) throw unexpected(input.peek(), 'a name and ">"');
    yield* readTaggedArguments(reading, name, FUNCTION_TAGS);
    return "read";
  },
};

const ELEMENT_TAGS = elementTags("<call>", "</args>");
const TOOL_END = new Markers("</tool>");

const callElement: Syntax = {
  id: "xml_generic_call",
  openers: ["<call>"],
  closers: new Markers("</call>"),
  *read(reading): Task<Outcome> {
    if (!(yield* acceptTag(reading, "<tool>"))) {
      if (reading.input.done) throw CUT_OFF;
      return "none";
    }
    const name = (yield* readHeader(reading, TOOL_END)).trim();
    reading.begin(name);
    const hasArguments = yield* acceptTag(reading, "<args>");
    if (hasArguments) yield* readTaggedArguments(reading, name, ELEMENT_TAGS);
    else yield* acceptTag(reading, "<args/>");
    const closed = yield* acceptTag(reading, "</call>");
    if (!hasArguments && !closed) throw unexpected(reading.input.peek(), "<args> or </call>");
    if (!hasArguments) reading.finish(name, {});
    if (!closed) reading.repair("missing_closing_tag");
    return "read";
  },
};

function* acceptTag({ input }: Reading, tag: string): Task<boolean> {
  while (input.skipping(SPACE)) yield;
  return yield* input.accept(tag);
}

/** Text that could be taken for markup, layout or another type goes in CDATA, which is literal. */
function writeValue(value: Json): string {
  if (typeof value !== "string") return spacedJson(value).replaceAll("<", "\\u003c");
  const isPlain = !/<|^\s|\s$/.test(value) && tryParseJson(value) === undefined;
  return isPlain ? value : `<![CDATA[${value.replaceAll("]]>", "]]]]><![CDATA[>")}]]>`;
}

const fitsInTag = (name: string): boolean => /^[^\s"'<>{/][^"'<>{\n/]{0,254}$/.test(name) && name === name.trim();
const isElementName = (key: string): boolean => isName(key) && !key.endsWith("/");
const RAW_VALUES = "Write text as it is, and a list or an object as JSON.";

/** A call whose arguments are `elements`, between `opening` and `closing`. */
function elementCall(
  opening: (name: string) => string,
  elements: Omit<Elements, "write">,
  closing: string,
): Pick<CallGrammar, "literal" | "call"> {
  return {
    literal: spacedJson,
    call(tool, context) {
      const name = context.name(fitsInTag);
      const args = context.values.rules.named(
        tool.name,
        elementArguments(tool, context, { ...elements, write: writeValue }),
      );
      return fitsInTag(name) ? sequence(opening(name), args, closing) : NOTHING;
    },
  };
}

const parameters = { separator: "\n", closing: () => "</parameter>" };

const invokeGrammar: CallGrammar = {
  ...elementCall(
    (name) => `<invoke name="${name}">\n`,
    {
      ...parameters,
      allowed: fitsInTag,
      opening: ['<parameter name="', '">'],
      tags: ["<parameter", "</invoke>", "</think>"],
    },
    "</invoke>",
  ),
  reserved: reservedMarkers("<function_calls>", ...(invokeTag.openers ?? [])),
  calls: (call, several) => sequence("<function_calls>\n", several(call, "\n"), "\n</function_calls>"),
};

const functionGrammar: CallGrammar = {
  ...elementCall(
    (name) => `<function=${name}>\n`,
    {
      ...parameters,
      allowed: isElementName,
      opening: ["<parameter=", ">"],
      tags: ["<parameter", "</function>", "</think>"],
      mayPad: true,
    },
    "</function>",
  ),
  reserved: reservedMarkers("<function="),
  // Qwen3-Coder wraps each call, and the reader passes over the wrapper.
  calls: (call, several) =>
    choice([several(call, "\n"), several(sequence("<tool_call>\n", call, "\n</tool_call>"), "\n")]),
};

const genericGrammar: CallGrammar = {
  ...elementCall(
    (name) => `<call><tool>${name}</tool><args>`,
    { allowed: isElementName, separator: "", opening: ["<", ">"], closing: (key) => `</${key}>`, tags: [] },
    "</args></call>",
  ),
  reserved: reservedMarkers("<call>"),
  calls: (call, several) => several(call, "\n"),
};

export const xmlProtocols: Protocol[] = [
  defineProtocol({
    id: "xml_call",
    summary: "<invoke> elements inside <function_calls>",
    instruction:
      'To call a tool, reply with this XML:\n<function_calls>\n<invoke name="TOOL_NAME">\n<parameter name="ARGUMENT">VALUE</parameter>\n</invoke>\n</function_calls>\n' +
      `Write one <invoke> for each call. ${RAW_VALUES}`,
    syntaxes: [invokeTag],
    grammar: invokeGrammar,
    writeCall: (_call, { name, entries }) =>
      [
        `<invoke name="${name(fitsInTag)}">`,
        ...entries(fitsInTag).map(([key, value]) => `<parameter name="${key}">${writeValue(value)}</parameter>`),
        "</invoke>",
      ].join("\n"),
    join: (calls) => ["<function_calls>", ...calls, "</function_calls>"].join("\n"),
  }),
  defineProtocol({
    id: "function_tags",
    summary: "<function=name> with <parameter=key> tags",
    instruction: `To call a tool, reply with these tags:\n<function=TOOL_NAME>\n<parameter=ARGUMENT>VALUE</parameter>\n</function>\nWrite one such block for each call. ${RAW_VALUES}`,
    syntaxes: [functionTag],
    grammar: functionGrammar,
    writeCall: (_call, { name, entries }) =>
      [
        `<function=${name(fitsInTag)}>`,
        ...entries(isName).map(([key, value]) => `<parameter=${key}>${writeValue(value)}</parameter>`),
        "</function>",
      ].join("\n"),
  }),
  defineProtocol({
    id: "xml_generic_call",
    summary: "<call> with an element for each argument",
    instruction: `To call a tool, reply with this XML, naming each inner element after its argument:\n<call><tool>TOOL_NAME</tool><args><ARGUMENT>VALUE</ARGUMENT></args></call>\nWrite one <call> for each call. ${RAW_VALUES}`,
    syntaxes: [callElement],
    grammar: genericGrammar,
    writeCall: (_call, { name, entries }) => {
      const elements = entries(isElementName).map(([key, value]) => `<${key}>${writeValue(value)}</${key}>`);
      return `<call><tool>${name(fitsInTag)}</tool><args>${elements.join("")}</args></call>`;
    },
  }),
];
