import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { SinkAdapter } from "haft/node";

/** Writes a list with one item to a line, and records how many there were. */
export const jsonl: SinkAdapter = {
  sinkType: "jsonl",
  async emit(value, { config, project }) {
    const path = resolve(project, String(config.path));
    const lines = [value].flat().map((item) => `${JSON.stringify(item)}\n`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, lines.join(""));
    return lines.length;
  },
};
