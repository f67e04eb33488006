import { type CommandEntry, entry } from "./command.js";

export const serveCommands: CommandEntry[] = [
  entry("serve", "Start the HTTP API, the playground and the proxy", () => import("./commands/serve.js")),
];
