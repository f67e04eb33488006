import { type CommandEntry, entry } from "./command.js";

export interface CommandGroup {
  title: string;
  commands: readonly CommandEntry[];
}

export const commandGroups: readonly CommandGroup[] = [
  {
    title: "Call tools",
    commands: [
      entry("call", "Let a model pick tools for a request, run them and answer", () => import("./commands/call.js")),
      entry(
        "render",
        "Write tools as a prompt in any format, or compare the formats' sizes",
        () => import("./commands/render.js"),
      ),
      entry("parse", "Read and check the tool calls in a model's reply", () => import("./commands/parse.js")),
      entry(
        "convert",
        "Write tools as OpenAI, Anthropic, MCP or IR definitions",
        () => import("./commands/convert.js"),
      ),
      entry("models list", "Show the models on this machine", () => import("./commands/models-list.js")),
      entry("models pull", "Fetch a model and its runtime ahead of time", () => import("./commands/models-pull.js")),
      entry("models rm", "Delete a model from the cache", () => import("./commands/models-rm.js")),
    ],
  },
  {
    title: "Choose a format",
    commands: [
      entry("recommend", "Suggest a format and a protocol for a model", () => import("./commands/recommend.js")),
      entry(
        "evidence",
        "Show the study's figures on formats, protocols and models",
        () => import("./commands/evidence.js"),
      ),
      entry("ab-test", "Measure formats on your model, and keep the best", () => import("./commands/ab-test.js")),
      entry("sample tools", "Write a sample catalogue of any size", () => import("./commands/sample-tools.js")),
      entry(
        "sample tasks",
        "Write requests for a sample catalogue, with their right calls",
        () => import("./commands/sample-tasks.js"),
      ),
    ],
  },
  {
    title: "Search and guard",
    commands: [
      entry(
        "search",
        "Find the tools that fit a request, or learn that none does",
        () => import("./commands/search.js"),
      ),
      entry(
        "catalogue",
        "Plan how to show a long list of tools, or fit it to a budget",
        () => import("./commands/catalogue.js"),
      ),
      entry(
        "guard",
        "Scan third-party tools for hidden instructions, clean them and pin them",
        () => import("./commands/guard.js"),
      ),
    ],
  },
  {
    title: "Score agents",
    commands: [
      entry("eval", "Score a trace against the expected calls", () => import("./commands/eval.js")),
      entry("validate", "Check that a trace can be read, and show its calls", () => import("./commands/validate.js")),
      entry("compare", "Score several traces of one task side by side", () => import("./commands/compare.js")),
      entry(
        "regression",
        "Fail if a trace scores worse than a saved baseline",
        () => import("./commands/regression.js"),
      ),
      entry("generate", "Make up a gold file from tools' schemas", () => import("./commands/generate.js")),
    ],
  },
  {
    title: "Test agents and MCP servers",
    commands: [
      entry("record", "Record snapshots, by running tests or from a trace", () => import("./commands/record.js")),
      entry("approve", "Make pending snapshots the baseline", () => import("./commands/approve.js")),
      entry("snapshots list", "Show the snapshots", () => import("./commands/snapshots-list.js")),
      entry("snapshots show", "Show a snapshot's calls", () => import("./commands/snapshots-show.js")),
      entry("snapshots rm", "Delete a snapshot", () => import("./commands/snapshots-rm.js")),
      entry("mcp list", "Show an MCP server's tools", () => import("./commands/mcp-list.js")),
      entry("mcp lint", "Check an MCP server's definitions", () => import("./commands/mcp-lint.js")),
      entry("mcp test", "Call an MCP server's tools and grade it", () => import("./commands/mcp-test.js")),
      entry(
        "mcp record",
        "Relay an MCP session and keep its calls as a trace",
        () => import("./commands/mcp-record.js"),
      ),
      entry("demo", "Grade a small bundled MCP server", () => import("./commands/demo.js")),
    ],
  },
  {
    title: "Run workflows",
    commands: [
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
    ],
  },
  {
    title: "Serve",
    commands: [
      entry("serve", "Start the HTTP API, the playground and the proxy", () => import("./commands/serve.js")),
      entry("worker", "Do samples and map items from a queue in Redis", () => import("./commands/worker.js")),
      entry("mcp gateway", "Serve many MCP servers' tools behind a search", () => import("./commands/mcp-gateway.js")),
      entry(
        "mcp accept",
        "Review and pin the tools that a gateway holds back",
        () => import("./commands/mcp-accept.js"),
      ),
      entry("mcp login", "Log in to an MCP server with OAuth", () => import("./commands/mcp-login.js")),
    ],
  },
  {
    title: "Look after Haft",
    commands: [
      entry("doctor", "Check the installation, and an endpoint", () => import("./commands/doctor.js")),
      entry("version", "Print the versions", () => import("./commands/version.js")),
    ],
  },
];
