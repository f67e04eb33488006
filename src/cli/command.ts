import { type ErrorCode, isHaftError } from "../base/index.js";
import type { Io } from "./io.js";

interface FlagBase {
  help: string;
  short?: string;
  /** The value's name in the help, such as PATH. */
  value?: string;
  required?: boolean;
}

/** A flag, under its camelCase name: `replyFile` is `--reply-file`. */
export type Flag = FlagBase &
  (
    | { type: "string"; choices?: readonly string[]; default?: string }
    | { type: "integer" | "number"; min?: number; max?: number; default?: number }
    /** False when absent. With `takesArgument`, `--name=VALUE` is read as `--name VALUE`, the command's last argument. */
    | { type: "boolean"; takesArgument?: boolean }
    /** `--name` or `--no-name`; undefined when absent. */
    | { type: "switch" }
    /** May be repeated. With `commas`, each value is also split at commas. */
    | { type: "list"; commas?: boolean }
  );

export interface Argument {
  help: string;
  optional?: boolean;
  /** Takes all the remaining words. */
  many?: boolean;
}

type Given<F extends Flag> = F extends { choices: readonly (infer Choice)[] }
  ? Choice
  : { string: string; integer: number; number: number; boolean: boolean; switch: boolean; list: string[] }[F["type"]];

export type FlagValues<Flags extends Record<string, Flag>> = {
  [Name in keyof Flags]: Flags[Name] extends { required: true } | { default: unknown } | { type: "boolean" }
    ? Given<Flags[Name]>
    : Given<Flags[Name]> | undefined;
};

type ArgumentValues<Args extends Record<string, Argument>> = {
  [Name in keyof Args]: Args[Name] extends { many: true }
    ? string[]
    : Args[Name] extends { optional: true }
      ? string | undefined
      : string;
};

export const EXIT = { ok: 0, checkFailed: 1, usage: 2, input: 3, endpoint: 4, interrupted: 130 } as const;

export function exitCodeOf(error: unknown): number {
  if (isHaftError(error)) return exitCodeFor(error.code);
  return error instanceof Error && error.name === "AbortError" ? EXIT.interrupted : EXIT.input;
}

export function exitCodeFor(code: ErrorCode): number {
  if (code === "usage") return EXIT.usage;
  const isOutside = code.startsWith("endpoint_") || code === "download_failed" || code === "queue_unavailable";
  return isOutside ? EXIT.endpoint : EXIT.input;
}

export interface Outcome {
  /** What `--json` prints. */
  json?: unknown;
  /** What is printed otherwise. Pass outside text through `printable` first. */
  text?: string | (() => string | Promise<string>);
  exitCode?: number;
}

export interface Command<
  Args extends Record<string, Argument> = Record<string, Argument>,
  Flags extends Record<string, Flag> = Record<string, Flag>,
> {
  /** More than the one-line summary, for the command's own help. */
  details?: string;
  /** Whole command lines, at least one. */
  examples: readonly [string, ...string[]];
  args?: Args;
  /** `--json`, `--debug` and `--help` are added by the runner. */
  flags?: Flags;
  run(input: { args: ArgumentValues<Args>; flags: FlagValues<Flags> & { json: boolean }; io: Io }): Promise<Outcome>;
  /** Reports a command line that cannot be read, in the runner's place. */
  refuse?(error: unknown, words: readonly string[], io: Io): Outcome;
}

/** A line of the command list. The command itself is loaded only when it is used, so that each one starts fast. */
export interface CommandEntry {
  /** One word, or two for a subcommand: `models pull`. */
  name: string;
  summary: string;
  load(): Promise<{ command: unknown }>;
}

export function entry(name: string, summary: string, load: CommandEntry["load"]): CommandEntry {
  return { name, summary, load };
}

export function defineCommand<
  const Args extends Record<string, Argument> = Record<never, Argument>,
  const Flags extends Record<string, Flag> = Record<never, Flag>,
>(command: Command<Args, Flags>): Command<Args, Flags> {
  return command;
}
