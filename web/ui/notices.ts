import { errorMessage } from "../../src/base/index.js";
import { type Child, h } from "./dom.js";

export type Tone = "good" | "warn" | "bad" | "plain";

export function badge(tone: Tone, label: Child): HTMLElement {
  return h("span", { class: `badge ${tone}` }, label);
}

export function notice(tone: Tone, headline: string, ...details: Child[]): HTMLElement {
  const paragraphs = details.map((detail) => (detail ? h("p", {}, detail) : null));
  const role = tone === "bad" ? "alert" : "status";
  return h("div", { class: `notice ${tone}`, role }, h("strong", {}, withCode(headline)), paragraphs);
}

/** The cause, the next step if the error has one, and any buttons that help. */
export function errorNotice(error: unknown, actions?: Child): HTMLElement {
  const hint = error instanceof Error && "hint" in error && typeof error.hint === "string" && error.hint;
  return notice("bad", errorMessage(error), hint && withCode(hint), actions);
}

/** Haft's messages put commands in backticks. */
function withCode(message: string): Child {
  return message.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
}

export function warnings(messages: readonly string[]): Child {
  return messages.map((message) => h("p", { class: "notice warn" }, message));
}

/** What stands where there is nothing to show yet. */
export function placeholder(headline: string, ...details: Child[]): HTMLElement {
  return h(
    "div",
    { class: "placeholder" },
    h("strong", {}, headline),
    details.map((detail) => h("p", {}, detail)),
  );
}
