import type { OpenTelemetry } from "../telemetry/node.js";
import type { Flag, FlagValues } from "./command.js";
import type { Io } from "./io.js";
import { usageError } from "./parse-arguments.js";

export const telemetryFlags = {
  otelFile: { type: "string", value: "PATH", help: "Append OpenTelemetry spans to a file that `eval` reads" },
  otelEndpoint: { type: "string", value: "URL", help: "Send spans to an OTLP/HTTP collector" },
  otelContent: { type: "boolean", help: "Put prompts, replies, arguments and results in the spans" },
} as const satisfies Record<string, Flag>;

/** The telemetry that the flags ask for, if any. Await its `flush` before the command ends. */
export async function telemetryFrom(
  flags: Partial<FlagValues<typeof telemetryFlags>>,
  { env, warn }: Pick<Io, "env" | "warn">,
): Promise<OpenTelemetry | undefined> {
  const file = flags.otelFile ?? (env.HAFT_OTEL_FILE || undefined);
  const endpoint = flags.otelEndpoint ?? (env.HAFT_OTEL_ENDPOINT || undefined);
  if (file === undefined && endpoint === undefined) {
    if (flags.otelContent)
      throw usageError("--otel-content has no spans to go in", "Add --otel-file or --otel-endpoint.");
    return undefined;
  }
  const content =
    flags.otelContent || /^(true|span)/i.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "");
  const { openTelemetry } = await import("../telemetry/node.js");
  return openTelemetry({ file, endpoint, content, env, onWarning: warn });
}
