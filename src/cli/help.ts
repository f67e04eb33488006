import type { Command, CommandEntry, Flag } from "./command.js";
import type { Io } from "./io.js";
import { argumentName, COMMON_FLAGS, flagName, takesValue } from "./parse-arguments.js";
import type { CommandGroup } from "./registry.js";

export type HelpRow = [label: string, help: string];

const WIDEST_LABEL = 32;

export function programHelp(groups: readonly CommandGroup[], io: Io): string {
  const width = Math.max(...groups.flatMap((group) => group.commands.map((entry) => entry.name.length)));
  return [
    "Tool calling that works on any language model.",
    `${io.style("bold", "Usage:")} haft COMMAND [options]`,
    ...groups.map(({ title, commands }) =>
      section(
        title,
        commands.map((entry) => `${entry.name.padEnd(width)}  ${entry.summary}`),
        io,
      ),
    ),
    section("Example", ['haft call examples/weather.ts --request "What is the weather in Oslo?" --execute'], io),
    "Run `haft COMMAND --help` for a command's options and examples.\n" +
      "Exit codes: 0 done, 1 a check failed, 2 bad usage, 3 bad input, 4 the endpoint failed.",
  ].join("\n\n");
}

export function commandHelp(entry: CommandEntry, command: Command, io: Io): string {
  const args = argumentRows(command);
  return [
    `${entry.summary}.`,
    command.details,
    `${io.style("bold", "Usage:")} ${usageLine(entry, command)}`,
    args.length > 0 && section("Arguments", columns(args), io),
    section("Options", columns(flagRows({ ...command.flags, ...COMMON_FLAGS, ...command.flags })), io),
    section(command.examples.length === 1 ? "Example" : "Examples", command.examples, io),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function usageLine({ name }: CommandEntry, { args = {}, flags = {} }: Command): string {
  return [
    `haft ${name}`,
    ...Object.entries(args).map(([key, { optional, many }]) => {
      const label = argumentName(key) + (many ? "..." : "");
      return optional ? `[${label}]` : label;
    }),
    ...Object.entries(flags).flatMap(([key, flag]) => (flag.required ? flagLabel(key, flag) : [])),
    "[options]",
  ].join(" ");
}

export function argumentRows({ args = {} }: Command): HelpRow[] {
  return Object.entries(args).map(([key, { help }]) => [argumentName(key), help]);
}

export function flagRows(flags: Record<string, Flag>): HelpRow[] {
  return Object.entries(flags).map(([key, flag]) => [flagLabel(key, flag), flagHelp(flag)]);
}

function section(title: string, lines: readonly string[], io: Io): string {
  return [io.style("bold", `${title}:`), ...lines.map((line) => `  ${line}`)].join("\n");
}

function columns(rows: readonly HelpRow[]): string[] {
  const width = Math.min(WIDEST_LABEL, Math.max(...rows.map(([label]) => label.length)));
  return rows.flatMap(([label, help]) =>
    label.length > width ? [label, `${"".padEnd(width)}  ${help}`] : `${label.padEnd(width)}  ${help}`,
  );
}

function flagLabel(key: string, flag: Flag): string {
  const name = `${flag.short ? `-${flag.short}, ` : ""}--${flagName(key)}`;
  if (flag.type === "switch") return `${name}, --no-${flagName(key)}`;
  const fallback = flag.type === "integer" || flag.type === "number" ? "N" : "TEXT";
  const choices = flag.type === "string" ? flag.choices?.join("|") : undefined;
  return takesValue(flag) ? `${name} ${flag.value ?? choices ?? fallback}` : name;
}

function flagHelp(flag: Flag): string {
  const choices = flag.type === "string" && flag.value && flag.choices ? `: ${flag.choices.join(", ")}` : "";
  return `${flag.help}${choices}${"default" in flag ? ` (default: ${flag.default})` : ""}`;
}
