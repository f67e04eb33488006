import type { Tool } from "../../src/tools/index.js";

export function toolOf(name: string, properties: any, more: any = {}, description = ""): Tool {
  return { name, description, inputSchema: { type: "object", properties, ...more } };
}

export const forecast: Tool = {
  ...toolOf(
    "get_forecast",
    {
      city: { type: "string", description: "City name" },
      days: { type: "integer", minimum: 1, maximum: 14, default: 3 },
      unit: { type: "string", enum: ["c", "f"] },
    },
    { required: ["city"] },
    "Get the forecast.",
  ),
  outputSchema: { type: "string", description: "The outlook" },
};

const object = (properties: any, more: any = {}) => ({ type: "object", properties, ...more });

/** Every kind of type. Each field, limit and piece of prose is a word or number found nowhere else. */
export const everyShape: Tool = {
  ...toolOf(
    "place_order",
    {
      lines: {
        type: "array",
        description: "Proselines",
        maxItems: 731,
        items: object(
          {
            sku: { type: "string", description: "Prosesku", maxLength: 732 },
            quantity: { type: "integer", exclusiveMaximum: 733, default: 601 },
          },
          { required: ["sku"] },
        ),
      },
      payment: {
        anyOf: [
          object({ card: { type: "string", pattern: "zz734" } }, { required: ["card"] }),
          object({ voucher: object({ serial: { type: "integer" } }) }, { required: ["voucher"] }),
          { type: "null" },
        ],
      },
      tip: { type: "number", maximum: 7350, multipleOf: 73.5, default: 588 },
      speed: { enum: ["sluggish", "brisk"] },
      spot: { type: "array", prefixItems: [{ type: "number" }, object({ floor: { type: "integer" } })], items: false },
      labels: { type: "object", additionalProperties: object({ colour: { type: "string" } }) },
      grid: { type: "array", items: { type: "array", items: { type: "integer", maximum: 736 } } },
      ledger: { type: "integer", maximum: 18446744073709551615n },
      packing: { $ref: "#/$defs/Box" },
      memo: {},
    },
    { required: ["lines"], $defs: { Box: object({ inner: { type: "array", items: { $ref: "#/$defs/Box" } } }) } },
    "Prosetool.",
  ),
  outputSchema: { type: "string", description: "Prosereturns" },
};

export const AWKWARD_TEXTS = [
  'say "hi',
  "it's",
  "one\ntwo\r\n\nthree\rfour\u2028five\u0085six",
  "a */ b /* c */*/ (* d *) {- e",
  "]]> <b> & </description> </tools> [/AVAILABLE_TOOLS] <!--",
  `""" and ''' and """"`,
  'ends in a quote"',
  "C:\\users\\new \\u12 \\N{ \\",
  '\\"""\\|',
  "nul\0 bell\x07 esc\x1b[0m del\x7f \x9b tab\t \f \u202e \ufffe \ud800",
  "a | b, c; d # e: f",
  "```\n# heading",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: other languages' templates are the point
  "${x} %{y} 100% $& `z` ?>",
  "=1+1",
  "- yes",
  " null ",
  "",
  "größe 天気 🙂",
];

const AWKWARD_NAMES = [
  ...["class", "from", "from_", "self", "this", "default", "type", "function", "None", "int", "end", "true", "result"],
  ...[
    "2fa",
    "a-b",
    "a_b",
    "aB",
    "first name",
    "größe",
    "天気",
    "$filter",
    "page.size",
    "filter[name]",
    "_",
    "__proto__",
  ],
  ...["constructor", 'say "x"', "new\nline", "*/", "<a>", "args"],
];

const awkwardFields = Object.fromEntries(AWKWARD_NAMES.map((name) => [name, { type: "string", description: name }]));

/** Awkward text in every place that holds text, and awkward names in every scope. */
export const awkwardTools: Tool[] = [
  ...AWKWARD_TEXTS.map((text, index) => {
    const field = { type: "string", description: text, default: text, pattern: text };
    const properties = {
      plain: field,
      choice: { enum: [text, "other"], default: text },
      mixed: { enum: [text, 1, true, null, { [text]: [text] }] },
      list: {
        type: "array",
        items: object({ field, choice: { enum: [text] } }),
        default: [{ field: text, none: null }],
      },
    };
    return { ...toolOf(`text_${index}`, properties, { required: ["list"] }, text), outputSchema: field };
  }),
  ...AWKWARD_NAMES.map((name) => toolOf(name, {})),
  toolOf("names", { ...awkwardFields, nested: object(awkwardFields) }, { required: ["class", "a-b"] }),
  toolOf("keywords_as_values", {
    a: { enum: ["true", "null"] },
    b: { enum: ["option", "A", "a"] },
    c: { enum: ["x", "y"] },
    d: { enum: ["x"] },
  }),
  { name: "no_schema", description: "", inputSchema: {} },
  toolOf("itself", { next: { $ref: "#" }, never: false, nothing: { type: "null" } }),
  toolOf(
    "any_json",
    { value: { $ref: "#/$defs/J" } },
    { $defs: { J: { anyOf: [{ type: "string" }, { type: "array", items: { $ref: "#/$defs/J" } }] } } },
  ),
  {
    name: "either",
    description: "",
    inputSchema: {
      oneOf: [
        object({ id: { type: "integer" } }, { required: ["id"] }),
        object({ url: { type: "string" } }, { required: ["url"] }),
      ],
    },
  },
];
