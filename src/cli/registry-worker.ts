import { type CommandEntry, entry } from "./command.js";

export const workerCommands: CommandEntry[] = [
  entry("worker", "Do samples and map items from a queue in Redis", () => import("./commands/worker.js")),
];
