/** A model's name without the hosting, packaging and spelling that vary between the places that serve it. */
export interface ModelName {
  /** The letters and digits that are left: `llama31` for `Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf`. */
  stem: string;
  /** Such as `8b`, `360m` or `e2b`. */
  size?: string;
  /** Such as `v0.3` or `2507`. Another revision is another model. */
  revision?: string;
  effort?: string;
  tuning?: "instruct" | "base";
  quantised: boolean;
}

/** Matches only whole words, whatever separates them. */
function word(pattern: string): RegExp {
  return new RegExp(`(?<![a-z0-9])(?:${pattern})(?![a-z0-9])`, "g");
}

const QUANTISATION = word(
  "[it]?q\\d(?:_(?:[01k]|x{0,2}[sml]|nl))*|(?:mx|nv)?fp[48]|nf4|int[2348]|[2-8]-?bits?|w\\da\\d+|[\\d.]+bpw|" +
    "gguf|awq|gptq|bnb|exl[23]|qat|dwq|quantized",
);
const PACKAGING = word(
  "\\d{5}-of-\\d{5}|20\\d\\d-?\\d\\d-?\\d\\d|v\\d:\\d|run\\d|a\\d+b|(?:bf|fp|f)(?:16|32)|" +
    "meta|hf|mlx|mlc|onnx|llamafile|unsloth|ud|i1|imatrix|dynamic|" +
    "latest|free|nitro|floor|online|exacto|cloud|turbo",
);
/** Hugging Face's router takes a provider or a policy after a colon. */
const ROUTE =
  /:(?:auto|fastest|cheapest|preferred|cerebras|deepinfra|featherless-ai|fireworks-ai|groq|hf-inference|hyperbolic|nebius|novita|nscale|ovhcloud|sambanova|scaleway|together)$/;
/** A folder of Hugging Face's cache, which a server started on that path gives as its model's name. */
const CACHE_FOLDER = /models--[^/\\]+?--([^/\\]+)[/\\]snapshots[/\\][^/\\]+/;
const INSTRUCT = word("instruct|it|chat|instant|versatile");
const BASE = word("base|pt|text");
const EFFORT = word("none|minimal|low|medium|x?high|max");
const REVISION = word("v0\\.\\d|2\\d[01]\\d");
const SIZE = word("e?\\d+(?:\\.\\d+)?[bm]");

/** Lower case, with one spelling for versions: `Qwen-2.5` and `qwen2p5` become `qwen2.5`. */
export function respell(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/\s+/g, "-")
    .replace(/(?<=\d)p(?=\d)/g, ".")
    .replace(/qwen-(?=\d(?![\d.]*b))/, "qwen")
    .replace(/llama-v(?=\d)/, "llama-");
}

/** The ways to read a name, likeliest first. */
export function readModelName(name: string): ModelName[] {
  const path = respell(name)
    .replace(CACHE_FOLDER, "$1")
    .replace(ROUTE, "")
    .split(/[/\\#]/)
    .filter(Boolean);
  // A file may be called `model.gguf`, and then its folder or repository names the model.
  const segments = name.toLowerCase().endsWith(".gguf") ? path.slice(-2).reverse() : path.slice(-1);
  const spellings = segments.flatMap((segment) => {
    // As in `hf:name`, `us.anthropic.claude-…` and `google_gemma-…`.
    const withoutPublisher = segment.replace(/^(?:[a-z-]+[._:])+(?=[a-z])/, "");
    // Some hosts allow no dot, and write 1.7B as `1-7b`.
    return [segment, withoutPublisher, withoutPublisher.replace(/(?<=[-_]\d)[-_](?=\db)/, ".")];
  });
  return [...new Set(spellings)].map(readSegment);
}

function readSegment(segment: string): ModelName {
  let rest = segment;
  const take = (pattern: RegExp): string | undefined => {
    const first = rest.match(pattern)?.[0];
    rest = rest.replace(pattern, " ");
    return first;
  };
  const quantised = take(QUANTISATION) !== undefined;
  take(PACKAGING);
  const [base, instruct] = [take(BASE), take(INSTRUCT)];
  const [effort, revision] = [take(EFFORT), take(REVISION)];
  const size = take(SIZE);
  const tuning = base ? "base" : instruct ? "instruct" : undefined;
  return { stem: rest.replace(/[^\p{L}\p{N}]/gu, ""), size, revision, effort, tuning, quantised };
}

/** The largest size in the name, in billions of parameters. */
export function sizeInName(name: string): number | undefined {
  const sizes = [...name.toLowerCase().matchAll(/(?<![\d.])(\d+(?:\.\d+)?)b(?![a-z0-9])/g)].map(([, size]) =>
    Number(size),
  );
  const largest = Math.max(0, ...sizes);
  return largest > 0 ? largest : undefined;
}
