import { expect, test } from "vitest";
import type { Io } from "./io.js";
import { openServeLog } from "./serve-log.js";

test("lines are dropped while nobody reads the log, and counted once somebody does", () => {
  let written = "";
  const stderr = { writableLength: 5_000_000, write: (text: string) => (written += text) };
  const { log, flush } = openServeLog({ stderr } as unknown as Io, []);
  for (const event of ["first", "second"]) log("info", event);
  flush();
  expect(written).toBe("");

  stderr.writableLength = 0;
  log("info", "third");
  flush();
  expect(written.match(/.+/g)?.map((line) => JSON.parse(line))).toMatchObject([
    { event: "third" },
    { event: "log_dropped", lines: 2 },
  ]);
});
