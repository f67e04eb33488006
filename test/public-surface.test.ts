import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Command } from "../src/cli/command.js";
import { flagName } from "../src/cli/parse-arguments.js";
import { commandGroups } from "../src/cli/registry.js";
import { repoPath } from "./support/files.js";
import { readPublicApi } from "./support/public-api.js";

const PROMISED = repoPath("test/cases/public-surface.txt");
const { entries, unimportable } = readPublicApi(repoPath(""));

function exportedNames(): string[] {
  return entries.flatMap(({ specifier, values, types }) => [
    ...values.map((name) => `import { ${name} } from "${specifier}"`),
    ...types.map((name) => `import type { ${name} } from "${specifier}"`),
  ]);
}

async function commandsAndFlags(): Promise<string[]> {
  const lines: string[] = [];
  for (const { name, load } of commandGroups.flatMap(({ commands }) => commands)) {
    const { flags = {} } = (await load()).command as Command;
    const spellings = Object.entries(flags).flatMap(([key, { type, short }]) => [
      `--${flagName(key)}`,
      ...(type === "switch" ? [`--no-${flagName(key)}`] : []),
      ...(short ? [`-${short}`] : []),
    ]);
    lines.push(`haft ${name}`, ...spellings.map((spelling) => `haft ${name} ${spelling}`));
  }
  return lines;
}

test("no export, command or flag that was promised has gone", async () => {
  const promised = readFileSync(PROMISED, "utf8").split("\n").filter(Boolean);
  const present = new Set([...exportedNames(), ...(await commandsAndFlags())]);
  // This only adds. A line is taken out by hand, so that a break shows in a diff.
  if (process.env.HAFT_PROMISE)
    writeFileSync(PROMISED, `${[...new Set([...promised, ...present])].sort().join("\n")}\n`);
  expect(promised).toContain('import { call } from "haft"');
  expect(promised.filter((line) => !present.has(line))).toEqual([]);
});

test("every type that a public function takes or returns can be imported", () => {
  // `layout` is for the program's own commands. The others only serve to work out a type that has no name.
  const internal = [
    "Layout (in Workspace)",
    "PluginOptions (in Workspace)",
    "InputOf (in Expectation)",
    "Outcome (in Expectation)",
  ];
  expect(unimportable.filter((type) => !internal.includes(type))).toEqual([]);
});
