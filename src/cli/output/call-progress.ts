import { estimateTokens, formatCount, plural, printable, stringifyJson, truncate } from "../../base/index.js";
import type { CallEvent, CallResult, Execution } from "../../loop/index.js";
import type { ParsedCall } from "../../protocols/index.js";
import type { Io } from "../io.js";
import { describeCall, oneLine } from "./calls.js";

const LONGEST_RESULT = 300;

/** Prints a run for a person as it happens. */
export class CallPrinter {
  readonly #io: Io;
  #step = 0;
  #announced: string[] = [];
  /** What has been streamed of this step's prose. */
  #prose = "";

  constructor(io: Io) {
    this.#io = io;
  }

  print(event: CallEvent): void {
    const io = this.#io;
    if (event.type === "plan") {
      const { format_id, protocol_id, reason } = event.choice;
      const shape = format_id === null ? `protocol ${protocol_id}` : `format ${format_id}, protocol ${protocol_id}`;
      const size =
        format_id === null ? "" : `, prompt about ${plural(estimateTokens(event.system_prompt.length), "token")}`;
      this.#line(io.style("dim", oneLine(`${shape} (${reason}), ${plural(event.tools, "tool")}${size}`)));
    } else if (event.type === "step_start") {
      this.#step = event.index + 1;
      this.#announced = [];
    } else if (event.type === "text") {
      this.#prose += event.text;
      io.stdout.write(printable(event.text));
    } else if (event.type === "retract" && this.#prose !== "") {
      this.#line(io.style("dim", "(the text above is withdrawn)"));
    } else if (event.type === "call") {
      this.#announced.push(event.call.name);
      this.#printCall(event.call);
    } else if (event.type === "tool_result") {
      const { name } = event.execution;
      // The line needs the call's name unless it follows that call's own line.
      const isAlone = this.#announced.length === 1 && this.#announced[0] === name;
      const label = this.#announced.length === 0 ? this.#label() : "        ";
      this.#line(`${label}${isAlone || name === "" ? "" : `${oneLine(name)}  `}${this.#outcome(event.execution)}`);
    } else if (event.type === "step_end") {
      this.#endProse();
      const { rejected, calls, no_call_declared, text } = event.step.parsed;
      for (const call of rejected.filter(({ withheld_by }) => withheld_by)) this.#printCall(call);
      if (no_call_declared && calls.length === 0 && text.trim() === "") this.#line(`${this.#label()}no call`);
    } else if (event.type === "warning") {
      this.#endProse();
      io.warn(event.message);
    } else if (event.type === "done" && event.result.steps.length > 0) {
      this.#line(io.style("dim", summary(event.result)));
    }
  }

  #printCall(call: ParsedCall): void {
    this.#line(`${this.#label()}${describeCall(call, this.#io).replaceAll("\n", "\n        ")}`);
  }

  #label(): string {
    return this.#io.style("dim", `step ${this.#step}`.padEnd(8));
  }

  #outcome({ ok, status, result, error, images }: Execution): string {
    const io = this.#io;
    if (status === "repeated") return io.style("dim", "not run again, as it has just run with these arguments");
    const said = error ?? (typeof result === "string" ? result : stringifyJson(result));
    const text = oneLine(truncate(said, LONGEST_RESULT)) + (images ? ` (and ${plural(images.length, "image")})` : "");
    return `${ok ? io.style("green", "ok") : io.style("red", "error")}  ${text}`;
  }

  #line(text: string): void {
    this.#endProse();
    this.#io.stdout.write(`${text}\n`);
  }

  #endProse(): void {
    if (this.#prose !== "" && !this.#prose.endsWith("\n")) this.#io.stdout.write("\n");
    this.#prose = "";
  }
}

function summary({ stopped, steps, prompt_tokens, completion_tokens }: CallResult): string {
  const seconds = steps.reduce((sum, step) => sum + step.latency_s, 0).toFixed(1);
  const tokens = prompt_tokens > 0 ? `, ${formatCount(prompt_tokens)} + ${plural(completion_tokens, "token")}` : "";
  return `stopped: ${stopped} (${plural(steps.length, "step")}${tokens}, ${seconds} s)`;
}
