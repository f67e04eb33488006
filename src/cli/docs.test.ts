import { expect, test } from "vitest";
import { cliReference } from "../../scripts/cli-reference.js";
import { codeBlocks, PAGES, readPage } from "../../test/support/docs.js";
import type { Command } from "./command.js";
import { splitCommand } from "./mcp-flags.js";
import { parseArguments } from "./parse-arguments.js";
import { commandGroups } from "./registry.js";

const entries = commandGroups.flatMap((group) => group.commands);

/** The words after `haft` in each command of a shell script, up to a comment, a pipe or a redirection. */
function haftCommands(script: string): string[][] {
  const commands = script
    .replaceAll("\\\n", " ")
    .matchAll(/(?:^|[&|] |npx |^\w+=\S+ )haft ((?:"[^"\n]*"|'[^'\n]*'|[^#&|<>\n])*)/gm);
  return [...commands].map(([, words = ""]) => splitCommand(words, true));
}

/** Why the program would refuse these words, if it would. */
async function refusal(words: string[]): Promise<string | undefined> {
  const entry = entries.find(({ name }) => name.split(" ").every((word, at) => word === words[at]));
  if (!entry) {
    const isFamily = entries.some(({ name }) => name.startsWith(`${words.join(" ")} `));
    return isFamily || words.at(-1) === "--help" ? undefined : "unknown command";
  }
  try {
    parseArguments(entry.name, (await entry.load()).command as Command, words.slice(entry.name.split(" ").length));
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

async function refusals(commands: string[][]): Promise<string[]> {
  const reasons = await Promise.all(commands.map(refusal));
  return reasons.flatMap((reason, at) => (reason ? `${reason}: haft ${commands[at]?.join(" ")}` : []));
}

test("docs/cli.md is current", async () => {
  expect(readPage("docs/cli.md"), "Run: node scripts/write-cli-reference.js").toBe(await cliReference());
});

test("the README links to every page", () => {
  const readme = readPage("README.md");
  expect(PAGES.filter((page) => page !== "README.md" && !readme.includes(`](${page})`))).toEqual([]);
});

test("the check of command lines finds what is wrong", async () => {
  const script = `haft version # --no\nnpm ci && npx haft prase\ncat a | haft convert - \\\n  --to "a|b" > out\nhaft doctor --deep`;
  expect(await refusals(haftCommands(script))).toEqual([
    "unknown command: haft prase",
    '--to cannot be "a|b": haft convert - --to a|b',
    "unknown option --deep: haft doctor --deep",
  ]);
});

test("every command line in the docs is one that the program takes", async () => {
  const commands = PAGES.flatMap((page) => codeBlocks(page, "sh")).flatMap(({ code }) => haftCommands(code));
  expect(commands.length).toBeGreaterThan(entries.length);
  expect(await refusals(commands)).toEqual([]);
});

test("every command and option that a sentence names after `haft` exists", async () => {
  const mentions = PAGES.flatMap((page) => readPage(page).match(/(?<=`)haft [^`\n]+(?=`)/g) ?? []);
  expect(mentions.length).toBeGreaterThan(entries.length);
  // A sentence may leave out arguments, or put a placeholder for a value.
  expect((await refusals(mentions.flatMap(haftCommands))).filter((reason) => reason.startsWith("unknown"))).toEqual([]);
});
