import type { Command, CommandEntry } from "../src/cli/command.js";
import { argumentRows, flagRows, type HelpRow, usageLine } from "../src/cli/help.js";
import { COMMON_FLAGS } from "../src/cli/parse-arguments.js";
import { type CommandGroup, commandGroups } from "../src/cli/registry.js";

/** The text of docs/cli.md, from the same definitions that parse the flags and print `--help`. */
export async function cliReference(): Promise<string> {
  const blocks = [
    "# Command reference",
    "<!-- Generated from the commands by `node scripts/write-cli-reference.js`. -->",
    "`haft COMMAND --help` prints the same. [Limits](limits.md) has the variables and exit codes.",
    table("Job", "Commands", commandGroups.map(contentsRow)),
    "Every command takes these, unless it gives one a meaning of its own:",
    helpTable(flagRows(COMMON_FLAGS)),
  ];
  for (const { title, commands } of commandGroups) {
    blocks.push(`## ${title}`);
    for (const entry of commands) blocks.push(...describe(entry, (await entry.load()).command as Command));
  }
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function contentsRow({ title, commands }: CommandGroup): HelpRow {
  return [title, commands.map(({ name }) => `[${name}](#haft-${name.replace(" ", "-")})`).join(", ")];
}

function describe(entry: CommandEntry, command: Command): string[] {
  return [
    `### haft ${entry.name}`,
    asText([`${entry.summary}.`, command.details ?? []].flat().join("\n")),
    ["```text", usageLine(entry, command), "```"].join("\n"),
    helpTable([...argumentRows(command), ...flagRows(command.flags ?? {})]),
    ["```sh", ...command.examples, "```"].join("\n"),
  ];
}

function helpTable(rows: HelpRow[]): string {
  const cells = rows.map(([label, help]): HelpRow => [`\`${label}\``, asText(help)]);
  return rows.length === 0 ? "" : table("Option", "Meaning", cells);
}

function table(left: string, right: string, rows: HelpRow[]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [[left, right], ["---", "---"], ...rows].map(line).join("\n");
}

/** Help is plain text but for its code spans, so `*` and `<` must not become markup. */
function asText(help: string): string {
  return help.replace(/`[^`]*`|[*<\\]|__/g, (found) => (found.startsWith("`") ? found : found.replace(/./g, "\\$&")));
}
