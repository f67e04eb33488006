import type { Encoding } from "./quantize.js";
import { countValues } from "./safetensors.js";

const ALIGNMENT = 32;
const TYPE = { uint32: 4, int32: 5, float32: 6, boolean: 7, string: 8, array: 9 } as const;

/** A bare number is an unsigned integer. */
type MetadataValue = string | number | boolean | { float: number } | string[] | Int32Array;
export type Metadata = Record<string, MetadataValue | undefined>;

export interface TensorInfo {
  name: string;
  /** The slowest-changing dimension comes first, which is the reverse of how GGUF lists them. */
  shape: readonly number[];
  encoding: Encoding;
}

export function tensorBytes({ shape, encoding }: TensorInfo): number {
  return countValues(shape) * encoding.bytesPerValue;
}

/** The zeros that follow `length` bytes, so that the next tensor is aligned. */
export function padding(length: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
}

/** All of a GGUF version 3 file that comes before the data of `tensors`, which must follow in order, each padded. */
export function ggufHeader(metadata: Metadata, tensors: readonly TensorInfo[]): Buffer {
  const entries = Object.entries(metadata).flatMap(([key, value]) =>
    value === undefined ? [] : [Buffer.concat([string(key), ...typed(value)])],
  );
  const parts = [Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(entries.length), ...entries];
  let offset = 0;
  for (const tensor of tensors) {
    parts.push(string(tensor.name), uint32(tensor.shape.length), ...tensor.shape.toReversed().map(uint64));
    parts.push(uint32(tensor.encoding.id), uint64(offset));
    offset += tensorBytes(tensor) + padding(tensorBytes(tensor)).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}

function typed(value: MetadataValue): Buffer[] {
  if (typeof value === "string") return [uint32(TYPE.string), string(value)];
  if (typeof value === "number") return [uint32(TYPE.uint32), uint32(value)];
  if (typeof value === "boolean") return [uint32(TYPE.boolean), Buffer.of(Number(value))];
  if ("float" in value) return [uint32(TYPE.float32), Buffer.from(Float32Array.of(value.float).buffer)];
  const [type, items] = Array.isArray(value)
    ? [TYPE.string, Buffer.concat(value.map(string))]
    : [TYPE.int32, Buffer.from(value.buffer)];
  return [uint32(TYPE.array), uint32(type), uint64(value.length), items];
}

function string(text: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function uint64(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}
