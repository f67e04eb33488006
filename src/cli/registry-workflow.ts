import { type CommandEntry, entry } from "./command.js";

export const workflowCommands: CommandEntry[] = [
  entry("init", "Make a workspace, or with --tests a test suite", () => import("./commands/init.js")),
  entry("list", "Show what the workspace holds", () => import("./commands/list.js")),
  entry("show", "Describe a workflow and its inputs, or draw it", () => import("./commands/show.js")),
  entry("run", "Run a workflow, or resume a run", () => import("./commands/run.js")),
  entry("runs list", "Show the runs, with their time and tokens", () => import("./commands/runs-list.js")),
  entry("runs show", "Show a run's steps", () => import("./commands/runs-show.js")),
  entry("runs rm", "Delete runs", () => import("./commands/runs-rm.js")),
  entry("tools list", "Show a plugin's tools", () => import("./commands/tools-list.js")),
  entry("tools schema", "Print the schema of a tool's arguments", () => import("./commands/tools-schema.js")),
  entry("tools call", "Call one tool", () => import("./commands/tools-call.js")),
];
