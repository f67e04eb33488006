import { relative } from "node:path";
import { printable } from "../../base/index.js";
import { initWorkspace } from "../../workflow/node.js";
import { defineCommand } from "../command.js";
import { initTests, testSuiteFlags, wantsTestSuite } from "../init-tests.js";
import { withToolscoreExits } from "../score-flags.js";
import { workspaceFlags } from "../workflow-flags.js";

export const command = withToolscoreExits(
  defineCommand({
    details:
      "A new workspace has a first workflow, which runs on the embedded model with no key. What exists is kept.\nThe test suite passes as it is written, on a sample agent that you then replace with your own.",
    examples: ["haft init", "haft init --tests", "haft init --framework ai_sdk --no-ci"],
    args: { path: { help: "The project's folder", optional: true } },
    flags: { ...testSuiteFlags, traceback: workspaceFlags.traceback },
    async run({ args, flags, io }) {
      if (wantsTestSuite(flags)) return initTests(args.path, flags, io);
      const made = await initWorkspace(args.path);
      const lines = [
        relative(".", made.folder),
        ...made.folders.map((name) => `  ${name}/`),
        ...made.files.map((name) => `  ${name}`),
      ];
      if (made.files.includes("workflows/hello.json"))
        lines.push("", `Try it${args.path ? ` in ${args.path}` : ""}: haft run hello --arg topic=herons`);
      return { json: made, text: printable(lines.join("\n")) };
    },
  }),
);
