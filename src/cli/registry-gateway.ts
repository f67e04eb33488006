import type { CommandEntry } from "./command.js";

export const gatewayCommands: CommandEntry[] = [];
