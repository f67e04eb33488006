import type { CommandEntry } from "./command.js";

export const workerCommands: CommandEntry[] = [];
