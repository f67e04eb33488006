import { getKey, HaftError, listSome, plural } from "../base/index.js";
import { type FormatRow, type ProtocolRow, study } from "../evidence/index.js";
import { getProtocol, type Protocol } from "../protocols/index.js";
import type { Tool } from "../tools/index.js";
import type { Format } from "./format.js";
import { type HiddenField, hiddenFields, hiddenWarning, MOST_LISTED } from "./hidden-fields.js";
import { type PromptOptions, systemPrompt } from "./prompt.js";
import { getFormat } from "./registry.js";
import { type BlockOptions, writeBlock } from "./render-block.js";
import { type Size, sizeOf, type TokenCounter } from "./size.js";

export interface RenderOptions extends BlockOptions, PromptOptions {
  /** An id or a protocol of your own. The default is the format's. */
  protocol?: string | Protocol;
  /** The user's request, for `messages`. */
  request?: string;
  countTokens?: TokenCounter;
}

interface Described {
  id: string;
  name: string;
  description: string;
  real_world_origin: string | null;
}

/** Sizes cover `tool_block` alone. */
export interface RenderResult extends Size {
  format_id: string;
  protocol_id: string;
  tool_block: string;
  instructions: string;
  system_prompt: string;
  messages: { role: "system" | "user"; content: string }[] | null;
  /** With the study's facts about it, if it is one of the study's. */
  format: Described & Partial<Omit<FormatRow, "core" | "two_stage" | "in_study" | "measured">>;
  protocol: Described & Partial<Omit<ProtocolRow, "in_crossing">>;
  warnings: string[];
  hidden_fields: HiddenField[];
}

/** Writes tools in a format, and builds the prompt around them. */
export function render(tools: readonly Tool[], options: RenderOptions): RenderResult {
  const format = getFormat(options.format);
  if (format.twoStage) {
    throw new HaftError("invalid_input", `${format.id} takes two turns, so it has no single prompt`, {
      hint: `Choose another format, or size its menu with \`haft render --compare --formats ${format.id}\`.`,
    });
  }
  const protocol = getProtocol(options.protocol ?? format.defaultProtocol);
  const { text, replaced } = writeBlock(tools, format, options);
  const system = systemPrompt({
    ...options,
    toolBlock: text,
    instructions: protocol.instruction,
    opening: format.opening,
  });
  const hidden = hiddenFields(tools, format, text);
  return {
    format_id: format.id,
    protocol_id: protocol.id,
    tool_block: text,
    instructions: protocol.instruction,
    system_prompt: system,
    messages:
      options.request === undefined
        ? null
        : [
            { role: "system", content: system },
            { role: "user", content: options.request },
          ],
    ...sizeOf(text, options.countTokens),
    format: describeFormat(format),
    protocol: describeProtocol(protocol),
    warnings: [
      ...(replaced.size > 0 ? [renamingWarning(format, replaced)] : []),
      ...(hidden.length > 0 ? [hiddenWarning(format, hidden)] : []),
    ],
    hidden_fields: hidden,
  };
}

function renamingWarning(format: Format, replaced: ReadonlyMap<string, string>): string {
  const changes = listSome(
    [...replaced].map(([name, shown]) => `${JSON.stringify(name)} as ${shown}`),
    MOST_LISTED,
  );
  return `${format.id} cannot write ${plural(replaced.size, "name")}, and shows ${changes}. Haft's parser maps such names back.`;
}

function describeFormat({
  id,
  name = id,
  summary = "",
  origin,
  family,
  defaultProtocol,
}: Format): RenderResult["format"] {
  const { core, two_stage, in_study, measured, ...facts }: Partial<FormatRow> = getKey(study.formats.data, id) ?? {};
  return {
    id,
    name,
    description: summary,
    real_world_origin: origin ?? null,
    ...facts,
    family,
    default_protocol: defaultProtocol,
  };
}

function describeProtocol({ id, summary }: Protocol): RenderResult["protocol"] {
  const { in_crossing, ...facts }: Partial<ProtocolRow> = getKey(study.protocols.data, id) ?? {};
  return { id, name: id, description: summary, real_world_origin: null, ...facts };
}
