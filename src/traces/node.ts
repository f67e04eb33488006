import { type ReadOptions, readText, sourceName } from "../system/node.js";
import { type ReadTraceOptions, readTrace, type TraceContents } from "./read-trace.js";

export { digestImages } from "./digest-images.js";

/** The calls in a trace file, or in standard input for `-`. */
export async function loadTrace(path: string, options: ReadTraceOptions & ReadOptions = {}): Promise<TraceContents> {
  return readTrace(await readText(path, options), { format: options.format, source: sourceName(path) });
}
