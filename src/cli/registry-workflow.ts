import { type CommandEntry, entry } from "./command.js";

export const workflowCommands: CommandEntry[] = [
  entry("init", "With --tests, write a passing test suite", () => import("./commands/init.js")),
];
