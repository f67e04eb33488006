import { HaftError } from "../base/index.js";
import type { MessageInput } from "../models/index.js";
import { checkUniqueNames } from "../tools/index.js";
import type { TurnOptions } from "./plan.js";
import type { Paused, PendingCall } from "./records.js";
import type { SelectionOptions } from "./selection.js";
import { checkToolChoice } from "./tool-choice.js";
import type { VettingOptions } from "./vetting.js";

/** True runs the call. False, or a reason that the model is told, refuses it. */
export type Approval = boolean | string;

export interface CallOptions extends TurnOptions, SelectionOptions, VettingOptions {
  /** What the user asks. It is added after `messages`, if both are given. */
  request?: string;
  messages?: readonly MessageInput[];
  /** False makes a dry run: the first valid calls are returned under `pending`, and nothing runs. */
  execute?: boolean;
  /** False skips the further request that gets an answer in words, after a reply that only says "no call" or is withheld. */
  answer?: boolean;
  /** The most model requests. The default is 8. */
  maxSteps?: number;
  /** How many replies in a row may hold only invalid calls and be corrected. The default is 2. */
  retries?: number;
  /** Runs a reply's calls one after another instead of side by side. */
  sequential?: boolean;
  /** Runs a call again when the model repeats one that has just succeeded, as a polling tool needs. */
  allowRepeats?: boolean;
  /** The deadline for each tool. The default is 60,000. */
  toolTimeoutMs?: number;
  /** A longer result is cut. The default is 50,000, or less for a small window. */
  maxResultChars?: number;
  /** Throws a model's failure, with its details, in place of returning it in the result. */
  throwOnError?: boolean;
  /** Passed to every `execute`. */
  context?: unknown;
  /** Decides on calls that need approval. Without it, or on `undefined`, the run pauses. */
  approve?(call: PendingCall): Approval | undefined | Promise<Approval | undefined>;
  /** The `paused` of an earlier result, or its JSON text, in place of `request` and `messages`. */
  resume?: Paused | string;
  /** Decisions on the calls of `resume`, by id. */
  approvals?: Readonly<Record<string, Approval>>;
}

const LEAST: Partial<Record<keyof CallOptions, number>> = {
  maxSteps: 1,
  retries: 0,
  toolTimeoutMs: 1,
  maxResultChars: 1,
  maxTokens: 1,
  maxTools: 1,
  contextWindow: 1,
};

export function checkOptions(options: CallOptions): void {
  const refuse = (message: string, hint: string): HaftError => new HaftError("invalid_option", message, { hint });
  if (typeof options.model?.stream !== "function") {
    throw refuse("`model` is not a Model", "Make one with openaiCompatible, anthropic or localModel.");
  }
  if (!Array.isArray(options.tools))
    throw refuse("`tools` is not a list", "Pass a list of tools from defineTool, readTools or loadTools.");
  checkUniqueNames(options.tools);
  checkToolChoice(options);
  for (const [name, least] of Object.entries(LEAST)) {
    const value = options[name as "maxSteps"];
    if (value !== undefined && !(value >= least)) throw refuse(`${name} is ${value}`, `Give a number from ${least}.`);
  }
  if (!options.resume && !options.request?.trim() && !options.messages?.length) {
    throw refuse("the request is empty", "Say what the model should do.");
  }
}
