import * as z from "zod";
import { BoundedCache, stringifyJson } from "../../base/index.js";
import { compareFormats, PERSONAS, type RenderOptions, render, type StyleOptions } from "../../formats/index.js";
import { NAME_CASES } from "../../tools/index.js";
import { yesNo } from "../fields.js";
import { type RequestTools, toolsField } from "../request-tools.js";
import { computed } from "../route.js";
import { request, tools } from "./examples.js";

const styleField = z
  .strictObject({
    descriptions: yesNo.default(true),
    constraints: yesNo.default(true),
    defaults: yesNo.default(true),
    returns: yesNo.default(true),
    minify: yesNo.default(false),
    case_convention: z.enum(NAME_CASES).default("as_is"),
  })
  .meta({ id: "RenderOptions" });

function styleOf(options: z.output<typeof styleField> | undefined): StyleOptions {
  return options ? { ...options, case: options.case_convention } : {};
}

/** Encoded answers, each up to the place where the user's request goes. */
const openings = new BoundedCache<Buffer>(16_000_000);

/** Only the request differs between renderings of the same tools, and it is the last value of the answer. */
function renderCached({ list, cacheId }: RequestTools, options: RenderOptions, asked: string | undefined): Buffer {
  const key = `${cacheId} ${asked === undefined} ${JSON.stringify(options)}`;
  const ending = (text: string | undefined): string => (text === undefined ? "}" : `${JSON.stringify(text)}}]}`);
  let opening = openings.get(key);
  if (!opening) {
    const blank = asked === undefined ? undefined : "";
    const { messages, ...rest } = render(list, { ...options, request: blank });
    opening = Buffer.from(stringifyJson({ ...rest, messages }).slice(0, -ending(blank).length));
    // A small buffer keeps alive the whole pool that it was cut from.
    openings.set(key, opening, opening.buffer.byteLength);
  }
  return Buffer.concat([opening, Buffer.from(ending(asked))]);
}

export const renderRoutes = [
  computed({
    id: "render",
    path: "/render",
    summary: "Write tools as a prompt",
    fields: z.strictObject({
      tools: toolsField,
      format: z.string(),
      protocol: z.string().nullish().describe("The default is the format's own."),
      options: styleField.optional(),
      request: z.string().nullish().describe("With it, the answer has `messages`."),
      persona: z.enum(PERSONAS).default("agent"),
      null_clause: yesNo.default(true),
      trust_line: yesNo.default(false),
    }),
    example: { tools, format: "typescript", request },
    quick: true,
    compute(input) {
      const { format, persona, null_clause: nullClause, trust_line: trustLine } = input;
      const protocol = input.protocol || undefined;
      const options = { format, protocol, persona, nullClause, trustLine, ...styleOf(input.options) };
      const asked = input.request ?? undefined;
      if (input.tools.cacheId !== undefined) return renderCached(input.tools, options, asked);
      return render(input.tools.list, { ...options, request: asked });
    },
  }),
  computed({
    id: "compareFormats",
    path: "/render/compare",
    summary: "Size tools in each format, smallest first",
    fields: z.strictObject({
      tools: toolsField,
      formats: z.array(z.string()).nullish().describe("The default is the study's 129."),
      options: styleField.optional(),
    }),
    example: { tools, formats: ["json_schema_openai", "typescript", "xml_schema"] },
    compute: (input) =>
      compareFormats(input.tools.list, { ...styleOf(input.options), formats: input.formats ?? undefined }),
  }),
];
