import { plural } from "../../base/index.js";
import type { Step } from "../../loop/index.js";
import type { Message } from "../../models/index.js";
import type { Ask, Reply } from "./ask.js";
import { type Attempts, unfenced } from "./attempts.js";

/** What the attempts come to, in words. */
export function outcomeOf(attempts: Attempts, ask: Ask): Pick<Reply, "status" | "text" | "warnings"> {
  const { steps, calls, faults, last } = attempts;
  const [first, final] = [steps[0], steps.at(-1)];
  const said = final?.parsed.text.trim() ?? "";
  if (calls.length > 0) {
    // The first reply's words have been streamed, and any after them are about the corrections.
    const text = first && triedToCall(first) ? first.parsed.text.trim() : "";
    return { status: "calls", text, warnings: faults.map((fault) => `an invalid call was left out. ${fault}`) };
  }
  if (last.stopped === "refused") return { status: "refused", text: said, warnings: [] };
  if (final?.finish_reason === "length") return { status: "length", text: said, warnings: [] };
  const tries = plural(steps.length, "attempt");
  if (last.stopped === "no_call" && faults.length > 0) {
    const warning = `the answer did not fit its schema after ${tries}: ${faults.join("; ")}`;
    return { status: "invalid_answer", text: said, warnings: [warning] };
  }
  if (last.stopped === "no_call" || last.stopped === "cut_off")
    return { status: "answer", text: ask.answerSchema ? unfenced(said) : said, warnings: [] };
  const warning = [`the model made no valid tool call in ${tries}.`, ...faults].join(" ");
  // Most clients show only the text, and would take this for an answer.
  const text = [writtenBy(final, last.messages), `[haft: ${warning}]`].filter(Boolean).join("\n\n");
  return { status: "invalid_call", text, warnings: [warning] };
}

function triedToCall({ parsed }: Step): boolean {
  return parsed.calls.length + parsed.rejected.length > 0;
}

/** The reply without its reasoning, but with its broken calls, native ones included. */
function writtenBy(step: Step | undefined, messages: readonly Message[]): string {
  if (!step) return "";
  const { reply, parsed } = step;
  const thoughtEnd = parsed.reasoning === "" ? -1 : reply.indexOf(parsed.reasoning);
  const text =
    thoughtEnd < 0 ? reply : reply.slice(thoughtEnd + parsed.reasoning.length).replace(/^\s*[<[]\/\w+[>\]]/, "");
  const nativeIds = new Set([...parsed.calls, ...parsed.rejected].map(({ id }) => id));
  const native = (lastReply(messages)?.content ?? []).flatMap((part) =>
    part.type === "tool_call" && nativeIds.has(part.id) ? `${part.name}(${part.arguments_json})` : [],
  );
  return [text.trim(), ...native].filter(Boolean).join("\n");
}

function lastReply(messages: readonly Message[]): Message | undefined {
  return messages.findLast(({ role }) => role === "assistant");
}

export function reasoningOf({ steps, last }: Attempts): string {
  const native = lastReply(last.messages)?.content.flatMap((part) => (part.type === "reasoning" ? part.text : []));
  return [...(native ?? []), steps.at(-1)?.parsed.reasoning].join("").trim();
}

/** A client that expected a call would otherwise have no way to learn why there is none. */
export function withheldIn({ steps }: Attempts): string[] {
  const withheld = steps.flatMap(({ parsed }) => parsed.rejected.filter((call) => call.withheld_by));
  return withheld.map(({ name, reason, withheld_by }) => `a call to ${name} was ${reason} (the aid "${withheld_by}")`);
}
