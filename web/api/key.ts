import { recall, remember } from "../storage.js";
import { button, field, form } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notice } from "../ui/notices.js";

let key = recall("key");
let asking: Promise<boolean> | undefined;

export function currentKey(): string | null {
  return key;
}

/** Whether the user gave a key. Requests that are refused together share one dialog. */
export function askForKey(): Promise<boolean> {
  asking ??= showDialog().finally(() => {
    asking = undefined;
  });
  return asking;
}

function showDialog(): Promise<boolean> {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    // A header can carry nothing else.
    pattern: "[ -~]*[!-~][ -~]*",
    title: "Only ASCII letters, digits and punctuation",
  });
  const submit = (): void => {
    key = input.value.trim();
    remember("key", key);
    dialog.close("given");
  };
  const content = form(
    submit,
    h("h2", { id: "key-title" }, "This server needs a key"),
    h(
      "p",
      { class: "muted" },
      "It is the value of the variable that ",
      h("code", {}, "--api-key-env"),
      " names. Only this tab keeps it.",
    ),
    key !== null && notice("bad", "The server refused that key."),
    field("API key", input),
    h(
      "div",
      { class: "row end" },
      button("Cancel", () => dialog.close()),
      h("button", { class: "primary" }, "Continue"),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "key-title" }, content);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "given");
    });
  });
}
