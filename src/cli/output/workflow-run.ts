import { formatCount, plural, printable } from "../../base/index.js";
import {
  type Failure,
  type FinishedRun,
  lengthOf,
  type RunEvent,
  readValue,
  unknownResultError,
  type WorkflowCheck,
  writeValue,
} from "../../workflow/node.js";
import { EXIT, type Flag, type Outcome } from "../command.js";
import type { Io } from "../io.js";
import { flagName } from "../parse-arguments.js";
import { createProgress, type Progress } from "../progress.js";

const SHOWN_CHARACTERS = 200;
const MOST_FAILURES = 20;
/** The journal holds the inputs, and a decision on a write or a change holds for one resumption only. */
const NOT_CARRIED = ["arg", "json", "jsonFile", "resume", "inFlight", "allowChanges"];

interface OutputFlags {
  output?: string;
  jsonOutput: boolean;
  quiet: boolean;
}

/** Shows a run as it goes, on standard error. On a terminal a map is a bar, and in a log it is a line for each call. */
export class RunPrinter {
  runId: string | undefined;
  #bar: Progress | undefined;

  constructor(
    readonly io: Io,
    readonly flags: OutputFlags,
  ) {}

  readonly print = (event: RunEvent): void => {
    const { io, flags } = this;
    const isLive = io.stderr.isTTY === true;
    if (event.type === "start") this.runId = event.run_id;
    if (event.type === "warning" || event.type === "print") this.#bar?.finish();
    if (event.type === "warning") io.warn(event.message);
    else if (event.type === "print") {
      // Standard output must stay one JSON document.
      const output = event.stream === "stdout" && !flags.jsonOutput ? io.stdout : io.stderr;
      output.write(output.isTTY ? printable(event.text) : event.text);
    } else if (flags.quiet) return;
    else if (event.type === "start") io.note(`${event.resumed ? "Resuming" : "Run"} ${event.run_id}`);
    else if (event.type === "progress" && !(isLive && event.in_map)) {
      this.#bar?.finish();
      io.note(`  ${event.where}: ${event.message}`);
    } else if (event.type === "item" && isLive) {
      this.#bar ??= createProgress(io.stderr, printable(`  ${event.where}`));
      this.#bar.update(event.done, event.total);
      if (event.done === event.total) this.finish();
    }
  };

  readonly finish = (): void => {
    this.#bar?.finish();
    this.#bar = undefined;
  };
}

export function describeResults(
  { results, failures }: FinishedRun,
  { output, jsonOutput }: OutputFlags,
  io: Io,
): string {
  if (output !== undefined) {
    const value = results.find(output);
    if (value === undefined) throw unknownResultError(output, results);
    const text = typeof value === "string" ? value : writeValue(value, 2);
    return `${io.stdout.isTTY ? printable(text) : text}\n`;
  }
  if (jsonOutput) {
    const listed = failures.length > 0 ? [["failures", readValue(JSON.stringify(failures))] as const] : [];
    return writeValue(new Map([...results.sections, ...listed]), 2);
  }
  const lines = [...results.outputs].map(([key, value]) => {
    const text = typeof value === "string" ? value : writeValue(value);
    if (lengthOf(text) <= SHOWN_CHARACTERS) return `${key}: ${text}\n`;
    const start = [...text.slice(0, 2 * SHOWN_CHARACTERS)].slice(0, SHOWN_CHARACTERS).join("");
    return `${key}: ${start}... (${lengthOf(text)} chars)\n`;
  });
  return printable(lines.join(""));
}

export function reportFailedItems(failures: readonly Failure[], io: Io): void {
  io.note(
    `error: ${plural(failures.length, "item")} failed, and ${failures.length === 1 ? "its entry is" : "their entries are"} null:`,
  );
  for (const { where, error } of failures.slice(0, MOST_FAILURES)) io.note(`  ${where}: ${error}`);
  if (failures.length > MOST_FAILURES)
    io.note(`  and ${formatCount(failures.length - MOST_FAILURES)} more: see \`haft runs show\``);
}

export function describeCheck(check: WorkflowCheck, { jsonOutput }: OutputFlags, io: Io): Outcome {
  for (const warning of check.warnings) io.warn(warning);
  for (const problem of check.problems) io.note(`error: ${problem}`);
  const verdict = check.ok
    ? `is ready to run: ${plural(check.steps, "step")}`
    : `has ${plural(check.problems.length, "problem")}`;
  const exitCode = check.ok ? EXIT.ok : EXIT.checkFailed;
  return jsonOutput ? { json: check, exitCode } : { text: printable(`${check.workflow} ${verdict}.`), exitCode };
}

/** The command line that goes on with a run, under the flags that it had. */
export function resumeCommand(workflow: string, runId: string, specs: Record<string, Flag>, given: object): string {
  const words = Object.entries(given).flatMap(([key, value]: [string, unknown]) => {
    if (!(key in specs) || NOT_CARRIED.includes(key) || value === undefined || value === false) return [];
    // An address may carry a password.
    const shown = (each: unknown): string => String(each).replace(/(?<=:\/\/)[^/]*@/, "***@");
    return value === true
      ? `--${flagName(key)}`
      : [value].flat().flatMap((each) => [`--${flagName(key)}`, shown(each)]);
  });
  return ["haft", "run", workflow, "--resume", runId, ...words].map(quoted).join(" ");
}

function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:=@+-]+$/u.test(word)) return word;
  return process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
