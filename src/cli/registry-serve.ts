import type { CommandEntry } from "./command.js";

export const serveCommands: CommandEntry[] = [];
