import { mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isObject, type JsonObject, parseJson } from "../../../base/index.js";
import { checkFreeSpace, type FetchOptions, fileError, moveIntoPlace, readTextIfExists } from "../../../system/node.js";
import { type Architecture, type ExpectedTensor, readArchitecture } from "./architecture.js";
import { ggufHeader, type Metadata, padding, type TensorInfo, tensorBytes } from "./gguf-header.js";
import { BLOCK, ENCODINGS } from "./quantize.js";
import { cannotConvert } from "./refusal.js";
import { isFloatType, listTensors, readValues, type SourceTensor } from "./safetensors.js";
import { readVocabulary } from "./vocabulary.js";

/** Each quantisation, with its number in GGUF's list of file types. */
const FILE_TYPES = { Q4_0: 2, Q8_0: 7 } as const;
const VALUES_PER_READ = 1 << 19;
const SHARD_INDEX = "model.safetensors.index.json";

/** The small files that a conversion reads, where a model has them. */
export const DESCRIPTION_FILES = [
  "config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "chat_template.jinja",
  SHARD_INDEX,
];

export interface Conversion {
  name: string;
  folder: string;
  /** The safetensors files, by their paths in `folder`. */
  shards: string[];
  quant: keyof typeof FILE_TYPES;
  architecture: Architecture;
  metadata: Metadata;
}

interface OutputTensor extends TensorInfo {
  values(): AsyncIterable<Float32Array> | Iterable<Float32Array>;
}

/** Reads only the description files, so that a model is refused before its weights are fetched. */
export async function planConversion(folder: string, name: string, quant = "Q4_0"): Promise<Conversion> {
  if (quant !== "Q4_0" && quant !== "Q8_0") throw cannotConvert(name, `Haft writes Q4_0 and Q8_0, not ${quant}`);
  const read = async (file: string, fallback?: JsonObject): Promise<JsonObject> => {
    const text = await readTextIfExists(join(folder, file));
    const value = text === undefined ? fallback : parseJson(text, join(folder, file));
    if (isObject(value)) return value;
    throw cannotConvert(name, `it has no usable ${file}`);
  };
  const architecture = readArchitecture(await read("config.json"), name);
  const tokenizerFiles = {
    tokenizer: await read("tokenizer.json"),
    tokenizerConfig: await read("tokenizer_config.json"),
    chatTemplate: await readTextIfExists(join(folder, "chat_template.jinja")),
  };
  const metadata = {
    ...architecture.metadata,
    "general.name": name,
    "general.file_type": FILE_TYPES[quant],
    "general.quantization_version": 2,
    ...readVocabulary(tokenizerFiles, architecture.vocabularySize, name),
  };
  const { weight_map: places } = await read(SHARD_INDEX, {});
  const shards = isObject(places) ? [...new Set(Object.values(places).map(String))] : ["model.safetensors"];
  return { name, folder, shards, quant, architecture, metadata };
}

/** The size of the GGUF file, less its header. */
export function convertedBytes({ architecture, quant }: Conversion): number {
  return architecture.tensors.reduce((sum, tensor) => sum + tensorBytes(describe(tensor, quant)), 0);
}

/** Writes the GGUF file whole or not at all, holding only a few megabytes of weights at a time. */
export async function convert(conversion: Conversion, destination: string, options: FetchOptions = {}): Promise<void> {
  const tensors = await matchTensors(conversion);
  const total = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
  const partial = `${destination}.partial`;
  options.onProgress?.({ type: "notice", message: `Converting ${conversion.name} to ${conversion.quant}` });
  try {
    await mkdir(dirname(destination), { recursive: true });
    const file = await open(partial, "w");
    try {
      await checkFreeSpace(dirname(destination), total, conversion.name);
      await file.appendFile(ggufHeader(conversion.metadata, tensors));
      let done = 0;
      for (const tensor of tensors) {
        for await (const values of tensor.values()) {
          options.signal?.throwIfAborted();
          const bytes = tensor.encoding.encode(values);
          await file.appendFile(bytes);
          done += bytes.length;
          options.onProgress?.({ type: "progress", task: "Converting", done, total });
        }
        await file.appendFile(padding(tensorBytes(tensor)));
      }
      await file.datasync();
    } finally {
      await file.close();
    }
    await moveIntoPlace(partial, destination);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    options.signal?.throwIfAborted();
    throw fileError(error, "write", destination);
  }
}

function describe({ name, shape, isEmbedding }: ExpectedTensor, quant: Conversion["quant"]): TensorInfo {
  const fitsBlocks = shape.length === 2 && (shape[1] as number) % BLOCK === 0;
  return { name, shape, encoding: fitsBlocks ? ENCODINGS[isEmbedding ? "Q8_0" : quant] : ENCODINGS.F32 };
}

async function matchTensors({ name, folder, shards, quant, architecture }: Conversion): Promise<OutputTensor[]> {
  const listed = await Promise.all(shards.map((shard) => listTensors(join(folder, shard))));
  const unused = new Map(listed.flat().map((tensor) => [tensor.name, tensor]));
  const tensors = architecture.tensors.map((expected): OutputTensor => {
    const source = unused.get(expected.source);
    if (!source) throw cannotConvert(name, `it lacks the tensor ${expected.source}`);
    if (!isFloatType(source.dtype)) throw cannotConvert(name, `${source.name} is of type ${source.dtype}`);
    if (String(source.shape) !== String(expected.shape)) {
      throw cannotConvert(name, `${source.name} has shape [${source.shape}], and its config says [${expected.shape}]`);
    }
    unused.delete(source.name);
    return { ...describe(expected, quant), values: () => orderedValues(source, expected.headRows) };
  });
  // Some files also hold a copy of tied embeddings, or rotary frequencies that follow from the config.
  const extra = [...unused.keys()].find((key) => key !== "lm_head.weight" && !key.endsWith(".inv_freq"));
  if (extra) throw cannotConvert(name, `it has a tensor that Llama does not, ${extra}`);
  const factors = architecture.ropeFactors;
  if (factors) {
    tensors.push({
      name: "rope_freqs.weight",
      shape: [factors.length],
      encoding: ENCODINGS.F32,
      values: () => [factors],
    });
  }
  return tensors;
}

/** Transformers rotates row i of a head with row i + half; llama.cpp wants those two side by side. */
async function* orderedValues(source: SourceTensor, headRows: number | undefined): AsyncGenerator<Float32Array> {
  if (!headRows) return yield* readValues(source, VALUES_PER_READ);
  const width = source.shape[1] as number;
  const paired = new Float32Array(headRows * width);
  for await (const head of readValues(source, paired.length)) {
    for (let row = 0; row < headRows; row++) {
      const from = (row >> 1) + (row % 2) * (headRows / 2);
      paired.set(head.subarray(from * width, (from + 1) * width), row * width);
    }
    yield paired;
  }
}
