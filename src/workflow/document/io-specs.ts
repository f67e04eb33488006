import { type HaftError, isHaftError, type JsonObject } from "../../base/index.js";
import { type Encoding, findEncoding } from "../io/encodings.js";
import type { Splitter } from "../io/splitters.js";
import { Fields } from "./fields.js";

export const SOURCE_TYPES = ["text", "file", "files", "folder"];
export const SINK_TYPES = ["stream", "file", "files", "http"];

/** A type that one of the workspace's adapters is to provide. */
export interface AdapterSpec {
  type: "adapter";
  name: string;
  config: JsonObject;
}

export type FileSource = { encoding: Encoding | undefined; maxFiles: number } & (
  | { type: "file"; path: string }
  | { type: "files"; paths: string[] }
  | { type: "folder"; path: string; glob: string }
);

export type Source = { type: "text"; text: string } | FileSource | AdapterSpec;

export interface FileSink {
  type: "file" | "files";
  path: string;
  appends: boolean;
  contentKey: string | undefined;
  encoding: Encoding | undefined;
  createsParents: boolean;
}

export interface HttpSink {
  type: "http";
  url: string;
  method: string;
  headers: Record<string, string>;
  /** The variable that holds each header's value. */
  headersFromEnv: Record<string, string>;
  asJson: boolean;
  field: string;
  timeout: number;
}

export type Sink = { type: "stream"; stream: "stdout" | "stderr"; prefix: string } | FileSink | HttpSink | AdapterSpec;

export function readSource(fields: Fields): Source {
  const type = fields.filledText("type");
  if (type === "text") return { type, text: fields.givenText("text") };
  if (!SOURCE_TYPES.includes(type)) return adapterSpec(type, fields);
  const common = { encoding: readEncoding(fields), maxFiles: fields.count("max_files", 0) ?? 1000 };
  if (type === "files") return { type, paths: fields.texts("paths") ?? fields.missing("paths"), ...common };
  const path = fields.filledText("path");
  return type === "file"
    ? { type, path, ...common }
    : { type: "folder", path, glob: fields.text("glob") || "*", ...common };
}

export function readSink(process: Fields): Sink {
  return (typed(process, "sink") ?? process.missing("sink")).readWith((fields): Sink => {
    const type = fields.filledText("type");
    if (type === "http") return readHttpSink(fields);
    if (type === "stream") {
      const stream = fields.choice("stream", ["stdout", "stderr"]) ?? "stdout";
      return { type, stream, prefix: fields.text("prefix") ?? "" };
    }
    if (type !== "file" && type !== "files") return adapterSpec(type, fields);
    return {
      type,
      path: fields.filledText("path"),
      appends: type === "file" && fields.choice("mode", ["write", "append"]) === "append",
      contentKey: type === "files" ? fields.text("content_key") || undefined : undefined,
      encoding: readEncoding(fields),
      createsParents: fields.flag("create_parents") ?? true,
    };
  });
}

function readHttpSink(fields: Fields): HttpSink {
  const secret = ["auth", "token", "api_key"].find((key) => Object.hasOwn(fields.raw, key));
  if (secret)
    throw fields.error(secret, "would put a secret in the workflow", "Name its variable in headers_from_env.");
  const method = fields.text("method")?.toUpperCase() ?? "POST";
  const methods = ["POST", "PUT", "PATCH"];
  if (!methods.includes(method)) throw fields.unknownChoice("method", method, methods);
  return {
    type: "http",
    url: fields.filledText("url"),
    method,
    headers: fields.table("headers"),
    headersFromEnv: fields.table("headers_from_env"),
    asJson: fields.flag("as_json") ?? true,
    field: fields.text("field") ?? "content",
    timeout: fields.number("timeout", 0.001) ?? 30,
  };
}

export function readSplitter(process: Fields): Splitter | HaftError | undefined {
  try {
    const fields = typed(process, "splitter");
    const splitter = fields && readSplitterOptions(fields);
    fields?.refuseOthers();
    return splitter;
  } catch (error) {
    if (isHaftError(error)) return error;
    throw error;
  }
}

function readSplitterOptions(fields: Fields): Splitter {
  const type = fields.choice("type", ["recursive_character", "simple", "none"]) ?? "recursive_character";
  if (type === "none") return { type };
  const size = fields.count("chunk_size", 1) ?? 1000;
  const [overlapKey, usual] = type === "simple" ? ["overlap", 0] : ["chunk_overlap", 100];
  const overlap = fields.count(overlapKey, 0) ?? usual;
  if (overlap >= size)
    throw fields.error(overlapKey, `is ${overlap}, which is not below the chunk_size of ${size}`, "Set a smaller one.");
  if (type === "simple") return { type, size, overlap };
  const given = fields.texts("separators");
  const separators = given?.length ? given : ["\n\n", "\n", ". ", " ", ""];
  return { type, size, overlap, separators, keepsSeparator: fields.flag("keep_separator") ?? false };
}

/** An object with a `type`, which may be written as that type's name alone. */
function typed(process: Fields, key: string): Fields | undefined {
  const given = process.any(key);
  return typeof given === "string"
    ? new Fields({ type: given }, process.pathOf(key), process.reading)
    : process.object(key);
}

function adapterSpec(name: string, fields: Fields): AdapterSpec {
  // Only the adapter knows its fields.
  for (const key of Object.keys(fields.raw)) fields.any(key);
  return { type: "adapter", name, config: fields.raw };
}

function readEncoding(fields: Fields): Encoding | undefined {
  const name = fields.text("encoding");
  const encoding = name === undefined ? undefined : findEncoding(name);
  if (name === undefined || encoding) return encoding;
  throw fields.error(
    "encoding",
    `cannot be "${name}"`,
    "Give one such as utf-8, utf-8-sig, utf-16, latin-1 or cp1252.",
  );
}
