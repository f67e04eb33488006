import { formatCount, plural } from "../../../src/base/index.js";
import type { CallEvent, CallResult, Step, StopReason } from "../../../src/loop/index.js";
import { type Call, unreachable } from "../../api/client.js";
import { curlButton } from "../../api/curl.js";
import { events } from "../../api/events.js";
import { type Child, fill, h } from "../../ui/dom.js";
import { badge, notice, warnings } from "../../ui/notices.js";
import { codeBlock } from "../../ui/tint.js";
import { callCards, prose } from "../reply.js";

const FAILURES: Partial<Record<StopReason, string>> = {
  invalid_call: "The model's calls were still invalid after the corrections. Try another format.",
  cut_off: "The reply was cut off before its end.",
  refused: "The endpoint's filter stopped the reply.",
  max_steps: "The model ran out of steps.",
};

/** Shows the reply in `live` as it arrives, and gives the finished view. */
export async function runCall(call: Call, live: HTMLElement, stop: HTMLElement): Promise<Child> {
  const doing = h("span", { class: "working", role: "status" }, "Waiting for the model");
  const arriving = h("pre", { class: "code arriving" });
  fill(live, h("div", { class: "row" }, doing, stop), arriving);
  let prompt = "";
  for await (const event of events<CallEvent>({ ...call, body: { ...call.body, stream: true } })) {
    if (event.type === "done") return describe(event.result, prompt, call);
    if (event.type === "plan") prompt = event.system_prompt;
    else if (event.type === "text" || event.type === "reasoning") arriving.append(event.text);
    else if (event.type === "call_start") arriving.append(`${arriving.hasChildNodes() ? "\n" : ""}${event.name} `);
    else if (event.type === "arguments_delta") arriving.append(event.delta);
    else if (event.type === "retract" || event.type === "step_start") fill(arriving);
    if (event.type === "step_start" && event.index > 0) doing.textContent = "Asking for a correction";
  }
  throw unreachable();
}

function describe(result: CallResult, prompt: string, call: Call): Child {
  const { steps, pending, format_id, protocol_id, recommendation } = result;
  // A dry run ends in the same way whether or not its last calls were valid.
  const stopped = result.stopped === "dry_run" && pending.length === 0 ? "invalid_call" : result.stopped;
  const failure = result.error || FAILURES[stopped];
  if (failure && steps.length === 0) return notice("bad", failure);
  const none = stopped === "invalid_call" ? "No valid call" : "No call";
  const seconds = steps.reduce((sum, { latency_s }) => sum + latency_s, 0);
  const tokens = `${formatCount(result.prompt_tokens)} tokens in, ${formatCount(result.completion_tokens)} out`;
  const shape =
    [format_id, protocol_id].filter(Boolean).join(" + ") + (recommendation ? ` (${recommendation.reason})` : "");
  return [
    h(
      "div",
      { class: "row" },
      h("h2", {}, pending.length > 0 ? plural(pending.length, "valid call") : none),
      [shape, result.prompt_tokens > 0 && tokens, `${seconds.toFixed(1)} s`].map(
        (fact) => fact && badge("plain", fact),
      ),
      h("span", { class: "spacer" }),
      curlButton(call),
    ),
    failure && notice("bad", failure),
    warnings(result.warnings),
    steps.map((step) => [
      steps.length > 1 &&
        h("h3", { class: "step" }, step.index === 0 ? "First reply" : `After correction ${step.index}`),
      describeStep(step),
    ]),
    prompt && folded("System prompt", prompt),
  ];
}

function describeStep({ parsed, reply }: Step): Child {
  const asWritten = reply.trim() !== parsed.text.trim() && folded("The reply as written", reply);
  return [prose("Reasoning", parsed.reasoning), prose("Text", parsed.text), callCards(parsed), asWritten];
}

function folded(title: string, text: string): HTMLElement {
  return h("details", {}, h("summary", {}, title), codeBlock(title, text));
}
