import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repoPath = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const haftBin = repoPath("dist/cli/bin.js");
export const benchCache = process.env.HAFT_BENCH_CACHE ?? repoPath("bench/.cache");

export function dataPath(path: string): string {
  if (!process.env.HAFT_DATA) throw new Error("Set HAFT_DATA to the folder of public test data.");
  return resolve(process.env.HAFT_DATA, path);
}

/** Installs a Python peer in an environment of its own, once. Returns the path of a program in it. */
export function pythonPeer(name: string, requirements: string[], python = "python3"): (program: string) => string {
  const folder = join(benchCache, name);
  const program = (file: string): string => join(folder, "bin", file);
  if (!existsSync(join(folder, "installed"))) {
    execFileSync(python, ["-m", "venv", folder], { stdio: "inherit" });
    execFileSync(program("pip"), ["install", "--quiet", ...requirements], { stdio: "inherit" });
    writeFileSync(join(folder, "installed"), requirements.join("\n"));
  }
  return program;
}

export const toolform = (program = "toolform"): string => pythonPeer("toolform", ["toolform==0.0.1"])(program);

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The median milliseconds of each job. They take turns, so that a busy moment does not fall on one of them. */
export async function race<Name extends string>(
  jobs: Record<Name, () => unknown>,
  rounds = 11,
): Promise<Record<Name, number>> {
  const runs = Object.entries<() => unknown>(jobs).map(([name, job]) => ({ name, job, times: [] as number[] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { job, times } of runs) {
      const start = performance.now();
      await job();
      // The first round only warms caches.
      if (round > 0) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

/** Runs a program to its end and returns what it printed. Another exit code than `expected` is an error. */
export function runProgram(program: string, args: string[], expected = 0): string {
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 30 });
  if (result.status !== expected) throw new Error(`${program} exited ${result.status}: ${result.stderr}`);
  return result.stdout;
}

/** Prints a Markdown table, ready for docs/benchmarks.md. */
export function printTable(title: string, header: string[], rows: (string | number)[][]): void {
  const cell = (value: string | number): string =>
    typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toPrecision(3))) : String(value);
  const lines = [header, header.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`);
  console.log(`\n${title} (${cpus().length} x ${cpus()[0]?.model}, Node ${process.version})\n\n${lines.join("\n")}`);
}
