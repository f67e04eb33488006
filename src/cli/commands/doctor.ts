import { describeError, plural, printable } from "../../base/index.js";
import { manifest, study } from "../../evidence/index.js";
import { checkEvidence } from "../../evidence/node.js";
import { CORE_FORMAT_IDS, FORMATS, render } from "../../formats/index.js";
import { localModelStatus } from "../../models/node.js";
import { PROTOCOLS, parseReply } from "../../protocols/index.js";
import { findPython, packageVersion } from "../../system/node.js";
import { defineTool } from "../../tools/index.js";
import { defineCommand, EXIT } from "../command.js";
import type { Io, Style } from "../io.js";
import { type ModelFlags, modelFlags, openEndpoint } from "../model-flags.js";

interface Finding {
  status: "ok" | "warn" | "fail";
  detail: string;
}

const STYLES: Record<Finding["status"], Style> = { ok: "green", warn: "yellow", fail: "red" };

const SAMPLE = defineTool({
  name: "get_forecast",
  description: "Get the forecast for a city.",
  input: { type: "object", properties: { city: { type: "string" }, days: { type: "integer" } }, required: ["city"] },
});

const { baseUrl, model, apiKeyEnv, anthropic, header } = modelFlags;

export const command = defineCommand({
  details: "Exits 1 if a check fails. A warning is about an optional part.",
  examples: ["haft doctor", "haft doctor --base-url http://localhost:8000/v1"],
  flags: { baseUrl, model, apiKeyEnv, anthropic, header },
  async run({ flags, io }) {
    const checks: (Finding & { name: string })[] = [];
    for (const [name, check] of Object.entries(checksFor(flags, io))) {
      const finding = await check().catch((error): Finding => ({ status: "fail", detail: describeError(error) }));
      checks.push({ name, ...finding });
    }
    const ok = checks.every((check) => check.status !== "fail");
    const width = Math.max(...checks.map((check) => check.name.length));
    const lines = checks.map(
      ({ name, status, detail }) =>
        `${io.style(STYLES[status], status.padEnd(4))}  ${name.padEnd(width)}  ${printable(detail)}`,
    );
    return { json: { ok, checks }, text: lines.join("\n"), exitCode: ok ? EXIT.ok : EXIT.checkFailed };
  },
});

function checksFor(flags: ModelFlags, io: Io): Record<string, () => Promise<Finding>> {
  const namesEndpoint = flags.baseUrl !== undefined || flags.anthropic;
  return {
    node: async () => {
      const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
      return verdict(
        major > 20 || (major === 20 && minor >= 19),
        `${process.versions.node} (20.19 or newer is needed)`,
      );
    },
    versions: async () => verdict(true, `haft ${packageVersion()}, evidence ${manifest.evidence_version}`),
    evidence: async () => {
      const { ok, files, problems } = await checkEvidence();
      return verdict(ok, ok ? `${files} files match their hashes` : `${problems.join("; ")}. Install Haft again.`);
    },
    formats: async () => registered(FORMATS, Object.keys(study.formats.data)),
    protocols: async () => registered(PROTOCOLS, Object.keys(study.protocols.data)),
    rendering: async () => {
      const broken = CORE_FORMAT_IDS.filter((format) => !render([SAMPLE], { format }).tool_block.includes("city"));
      return verdict(
        broken.length === 0,
        broken.length === 0 ? "the core formats render a sample tool" : `broken: ${broken.join(", ")}`,
      );
    },
    parsing: async () => {
      const [tools, calls] = [[SAMPLE], [{ name: SAMPLE.name, arguments: { city: "Oslo", days: 3 } }]];
      const broken = PROTOCOLS.filter(
        (protocol) => !parseReply(protocol.write(calls, tools), { tools, protocol }).ok,
      ).map(({ id }) => id);
      return verdict(
        broken.length === 0,
        broken.length === 0 ? "every protocol reads a sample call" : `broken: ${broken.join(", ")}`,
      );
    },
    "embedded model": async () => {
      const status = await localModelStatus({ model: namesEndpoint ? undefined : flags.model, env: io.env });
      if (status.ready) return verdict(true, `${status.model} is on this machine`);
      return { status: "warn", detail: `${status.model} will be fetched on first use, or by \`haft models pull\`` };
    },
    python: () =>
      findPython(io.env).then(
        (python) => verdict(true, `${python} can run Python tools`),
        (): Finding => ({ status: "warn", detail: "Python 3 was not found. Only running Python tools needs it." }),
      ),
    ...(namesEndpoint && { endpoint: () => checkEndpoint(flags, io) }),
  };
}

async function checkEndpoint(flags: ModelFlags, io: Io): Promise<Finding> {
  // Listing an endpoint's models needs no model.
  const endpoint = openEndpoint({ ...flags, model: flags.model ?? "any" }, io);
  const models = await endpoint.listModels();
  const detail = `${endpoint.baseUrl} lists ${plural(models.length, "model")}`;
  // Ollama lists a name with its default tag, and takes it without.
  const isListed = models.some(({ id }) => id === flags.model || id === `${flags.model}:latest`);
  if (flags.model === undefined || isListed) return verdict(true, detail);
  return { status: "warn", detail: `${detail}, and ${flags.model} is not among them` };
}

function registered(present: readonly { id: string }[], expected: readonly string[]): Finding {
  const missing = expected.filter((id) => !present.some((item) => item.id === id));
  return verdict(
    missing.length === 0,
    missing.length === 0 ? `${present.length} registered` : `missing: ${missing.join(", ")}`,
  );
}

function verdict(ok: boolean, detail: string): Finding {
  return { status: ok ? "ok" : "fail", detail };
}
