import { parseArgs } from "node:util";
import { HaftError, nearest } from "../base/index.js";
import type { Command, Flag } from "./command.js";

export const COMMON_FLAGS: Record<string, Flag> = {
  json: { type: "boolean", help: "Print the result as JSON, and nothing else" },
  debug: { type: "boolean", help: "Show an error's whole stack" },
  help: { type: "boolean", short: "h", help: "Show this help" },
};

export function flagName(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

export function usageError(message: string, hint: string): HaftError {
  return new HaftError("usage", message, { hint });
}

export interface ParsedArguments {
  args: Record<string, string | string[] | undefined>;
  flags: Record<string, unknown>;
}

/** The words after the command's name, checked and typed. With `--help` among them, nothing else is checked. */
export function parseArguments(name: string, command: Command, words: readonly string[]): ParsedArguments {
  const specs = Object.entries({ ...COMMON_FLAGS, ...command.flags });
  const seeHelp = `See: haft ${name} --help`;
  const byName = new Map(
    specs.flatMap(([key, flag]) => {
      const names = flag.type === "switch" ? [flagName(key), `no-${flagName(key)}`] : [flagName(key)];
      return names.map((spelling) => [spelling, { key, flag }] as const);
    }),
  );
  const options = Object.fromEntries(
    [...byName].map(([spelling, { key, flag }]) => {
      const short = flag.short !== undefined && spelling === flagName(key) && { short: flag.short };
      return [spelling, { type: takesValue(flag) ? "string" : "boolean", ...short } as const];
    }),
  );
  // Strict mode refuses a value that starts with a dash, as a reply or a request may.
  const { tokens, positionals } = parseArgs({ args: [...words], options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === "option");
  if (given.some((token) => token.name === "help")) return { args: {}, flags: { help: true } };

  const flags: Record<string, unknown> = {};
  for (const token of given) {
    const known = byName.get(token.name);
    if (!known) {
      const meant = nearest(token.name, byName.keys());
      throw usageError(`unknown option ${token.rawName}`, meant ? `Did you mean --${meant}?` : seeHelp);
    }
    const { key, flag } = known;
    if (flag.type === "boolean" && flag.takesArgument && token.value !== undefined) {
      positionals.push(token.value);
      flags[key] = true;
      continue;
    }
    if (takesValue(flag) === (token.value === undefined)) {
      throw usageError(`--${token.name} ${takesValue(flag) ? "needs a value" : "takes no value"}`, seeHelp);
    }
    flags[key] =
      token.value === undefined ? token.name === flagName(key) : readValue(key, flag, token.value, flags[key]);
  }
  const args = readPositionals(command, positionals, seeHelp);
  for (const [key, flag] of specs) {
    flags[key] ??= "default" in flag ? flag.default : flag.type === "boolean" ? false : undefined;
    if (flag.required && flags[key] === undefined) throw usageError(`--${flagName(key)} is required`, seeHelp);
  }
  return { args, flags };
}

export function takesValue(flag: Flag): boolean {
  return flag.type !== "boolean" && flag.type !== "switch";
}

function readValue(key: string, flag: Flag, text: string, earlier: unknown): unknown {
  const refuse = (hint: string): HaftError => usageError(`--${flagName(key)} cannot be ${JSON.stringify(text)}`, hint);
  if (flag.type === "list") {
    const values = flag.commas ? text.split(",").flatMap((value) => value.trim() || []) : [text];
    return [...((earlier as string[] | undefined) ?? []), ...values];
  }
  if (flag.type === "integer" || flag.type === "number") {
    const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY } = flag;
    const value = text.trim() === "" ? Number.NaN : Number(text);
    const wellFormed = flag.type === "integer" ? Number.isSafeInteger(value) : Number.isFinite(value);
    if (wellFormed && value >= min && value <= max) return value;
    const range = `${flag.min === undefined ? "" : ` from ${min}`}${flag.max === undefined ? "" : ` up to ${max}`}`;
    throw refuse(`Give a ${flag.type === "integer" ? "whole number" : "number"}${range}.`);
  }
  if (flag.type === "string" && flag.choices && !flag.choices.includes(text)) {
    const meant = nearest(text, flag.choices);
    throw refuse(meant ? `Did you mean "${meant}"?` : `Choose one of: ${flag.choices.join(", ")}.`);
  }
  return text;
}

function readPositionals(command: Command, positionals: readonly string[], seeHelp: string): ParsedArguments["args"] {
  const rest = [...positionals];
  const args: ParsedArguments["args"] = {};
  for (const [key, argument] of Object.entries(command.args ?? {})) {
    if (rest.length === 0 && !argument.optional) throw usageError(`${argumentName(key)} is missing`, seeHelp);
    args[key] = argument.many ? rest.splice(0) : rest.shift();
  }
  if (rest.length > 0) throw usageError(`unexpected argument ${JSON.stringify(rest[0])}`, seeHelp);
  return args;
}

export function argumentName(key: string): string {
  return flagName(key).replaceAll("-", "_").toUpperCase();
}
