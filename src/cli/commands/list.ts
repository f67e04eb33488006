import { printable, unknownIdError } from "../../base/index.js";
import { MEMBER_KINDS } from "../../workflow/node.js";
import { defineCommand } from "../command.js";
import { openWorkspace, withWorkflowExits, workspaceFlags } from "../workflow-flags.js";

export const command = withWorkflowExits(
  defineCommand({
    examples: ["haft list", "haft list workflows"],
    args: { kind: { help: `Only one of: ${MEMBER_KINDS.join(", ")}`, optional: true } },
    flags: workspaceFlags,
    async run({ args, flags, io }) {
      const kinds = MEMBER_KINDS.filter((kind) => kind === (args.kind ?? kind));
      if (kinds.length === 0) throw unknownIdError("kind", args.kind ?? "", MEMBER_KINDS, { code: "usage" });
      const workspace = await openWorkspace(flags, io);
      const members = workspace.list();
      const sections = kinds.map((kind) => [`${kind} (${members[kind].length})`, ...members[kind]].join("\n  "));
      return {
        json: { folder: workspace.folder, ...Object.fromEntries(kinds.map((kind) => [kind, members[kind]])) },
        text: printable([workspace.folder, ...sections].join("\n\n")),
      };
    },
  }),
);
