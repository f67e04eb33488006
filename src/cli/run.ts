import { inspect } from "node:util";
import { describeError, isHaftError, nearest, stringifyJson } from "../base/index.js";
import { isSwitchedOn } from "../system/node.js";
import { type Command, type CommandEntry, EXIT, exitCodeOf, type Outcome } from "./command.js";
import { commandHelp, programHelp } from "./help.js";
import { createIo, type Io, type Terminal } from "./io.js";
import { type ParsedArguments, parseArguments, usageError } from "./parse-arguments.js";
import { commandGroups } from "./registry.js";

/** Runs the program and returns its exit code. */
export async function run(argv: readonly string[], terminal: Terminal): Promise<number> {
  const io = createIo(terminal);
  try {
    return await dispatch(commandFirst(argv), io);
  } catch (error) {
    if (exitCodeOf(error) === EXIT.interrupted) io.note("interrupted");
    else if (argv.includes("--debug") || isSwitchedOn("DEBUG", io.env)) io.note(inspect(error));
    else io.note(`error: ${describeError(error)}${isHaftError(error) ? "" : " (run with --debug to see where)"}`);
    return exitCodeOf(error);
  }
}

/** tool-agents takes these flags before the command, where the commands here take them after. */
function commandFirst(argv: readonly string[]): readonly string[] {
  let at = 0;
  while (/^--(debug$|traceback$|(workspace|env-file)(=|$))/.test(argv[at] ?? ""))
    at += /^--(workspace|env-file)$/.test(argv[at] ?? "") ? 2 : 1;
  const [leading, rest] = [argv.slice(0, at), argv.slice(at)];
  const end = rest.findIndex((word) => word.startsWith("-"));
  return rest.length === 0 ? rest : rest.toSpliced(end < 0 ? rest.length : Math.max(1, end), 0, ...leading);
}

async function dispatch(argv: readonly string[], io: Io): Promise<number> {
  if (argv[0] === "help") return dispatch([...argv.slice(1), "--help"], io);
  if (argv[0] === "--version" || argv[0] === "-V") return dispatch(["version", ...argv.slice(1)], io);
  const entries = commandGroups.flatMap((group) => group.commands);
  const entry =
    entries.find(({ name }) => name === argv.slice(0, 2).join(" ")) ?? entries.find(({ name }) => name === argv[0]);
  if (!entry) return showCommands(argv, entries, io);

  const command = (await entry.load()).command as Command;
  const words = argv.slice(entry.name.split(" ").length);
  let parsed: ParsedArguments;
  try {
    parsed = parseArguments(entry.name, command, words);
  } catch (error) {
    if (!command.refuse) throw error;
    return printOutcome(command.refuse(error, words, io), false, io);
  }
  const { args, flags } = parsed;
  if (flags.help) return print(commandHelp(entry, command, io), EXIT.ok, io);
  const outcome = await command.run({ args, flags, io } as Parameters<Command["run"]>[0]);
  return printOutcome(outcome, Boolean(flags.json), io);
}

async function printOutcome({ json, text, exitCode = EXIT.ok }: Outcome, asJson: boolean, io: Io): Promise<number> {
  if (json !== undefined && (asJson || text === undefined)) return print(stringifyJson(json, 2), exitCode, io);
  return print(typeof text === "function" ? await text() : text, exitCode, io);
}

/** No command was named in full: list the ones that could be meant, or say which word is wrong. */
function showCommands(argv: readonly string[], entries: readonly CommandEntry[], io: Io): number {
  const family = entries.filter(({ name }) => name.startsWith(`${argv[0]} `));
  const typed = argv.slice(0, family.length > 0 ? 2 : 1);
  const last = argv[family.length > 0 ? 1 : 0];
  if (last === undefined || last === "--help" || last === "-h") {
    const groups = family.length > 0 ? [{ title: "Commands", commands: family }] : commandGroups;
    return print(programHelp(groups, io), last === undefined ? EXIT.usage : EXIT.ok, io);
  }
  const meant = nearest(
    typed.join(" "),
    entries.map(({ name }) => name),
  );
  throw usageError(`unknown command "${typed.join(" ")}"`, meant ? `Did you mean "${meant}"?` : "See: haft --help");
}

function print(text: string | undefined, exitCode: number, io: Io): number {
  if (text) io.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
  return exitCode;
}
