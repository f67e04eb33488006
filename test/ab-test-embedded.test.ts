import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { haft } from "./support/cli.js";
import { scratch } from "./support/files.js";
import { startHaft, until } from "./support/workers.js";

const MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0";

test("Ctrl-C while the embedded model is answering still prints the report, and exits 130", async () => {
  const env = process.env as Record<string, string>;
  const pulled = await haft(["models", "pull", MODEL], { env });
  expect(pulled.code, pulled.stderr).toBe(0);
  const path = scratch({ ".haft/ab-tests/.gitignore": "" });
  const tasks = [
    "--formats",
    "typescript",
    "--n-tools",
    "1",
    "--tier",
    "1",
    "--n-requests",
    "1000",
    "--max-tokens",
    "8",
  ];
  // The process cannot exit in the middle of a step, and on a busy machine a second thread makes steps far slower.
  const run = startHaft(["ab-test", "--model", MODEL, "--threads", "1", ...tasks], { cwd: path(), env });
  // Piped progress has a line only at each tenth of the run, whereas the journal appears with the first sample.
  await Promise.race([run.ended, until(() => readdirSync(path(".haft/ab-tests")).length > 1)]);
  const { code, stdout, stderr } = await run.stop("SIGINT");
  expect(code, stderr).toBe(130);
  expect(stdout).toContain("The run was interrupted, so these figures are partial.");
  expect(stderr).toContain("--resume");
});
