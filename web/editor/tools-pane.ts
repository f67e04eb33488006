import { decodeText, plural } from "../../src/base/index.js";
import type { LoadedTools } from "../../src/server/routes/tools.js";
import { ApiError, request } from "../api/client.js";
import { FIRST_SAMPLE, SAMPLES, type Sample, sampleFor } from "../samples/index.js";
import { recall, remember } from "../storage.js";
import { button, debounced } from "../ui/controls.js";
import { type Child, h } from "../ui/dom.js";
import { errorNotice, notice, warnings } from "../ui/notices.js";
import { Outlet } from "../ui/outlet.js";
import { CodeEditor } from "./code-editor.js";

/** Tools that the server could read. */
export interface Tools {
  /** The `tools` field of a request. */
  input: { payload: string };
  count: number;
  sample: Sample | undefined;
}

export type ToolsState = Tools | "empty" | "unreadable";

const OWN = "Your own tools";
const KINDS: Record<string, string> = {
  openai: "OpenAI",
  anthropic: "Anthropic",
  mcp: "MCP",
  typescript: "TypeScript",
};

/** Where tools are pasted, typed, opened or dropped. */
export function toolsPane(onChange: (state: ToolsState) => void) {
  /** Kept while a sample is shown, so that choosing one loses nothing. */
  let own = recall("tools");
  const status = new Outlet("tools-status");
  const readSoon = debounced(read);
  const editor = new CodeEditor(
    "Tool definitions",
    "Paste tools as JSON, in any vendor's shape, or as TypeScript.",
    () => {
      keep(editor.text);
      readSoon();
    },
  );
  const titles = [...SAMPLES.map(({ title }) => title), OWN];
  const chooser = h(
    "select",
    { "aria-label": "Sample", onchange: () => show(SAMPLES[chooser.selectedIndex]) },
    titles.map((title) => h("option", {}, title)),
  );
  const picker = h("input", { type: "file", hidden: true, onchange: () => open(picker.files?.[0]) });

  function keep(text: string): void {
    own = text;
    chooser.value = OWN;
    remember("tools", text);
  }

  function show(sample: Sample | undefined): void {
    chooser.value = sample?.title ?? OWN;
    editor.text = sample?.text ?? own ?? "";
    read();
  }

  async function open(file: File | undefined): Promise<void> {
    if (!file) return;
    try {
      keep(decodeText(new Uint8Array(await file.arrayBuffer()), file.name));
      show(undefined);
    } catch (error) {
      status.show(errorNotice(error));
    }
    // Or choosing the same file again would not count as a change.
    picker.value = "";
  }

  function read(): void {
    const input = { payload: editor.text };
    if (input.payload.trim() === "") {
      status.show(h("p", { class: "muted" }, "No tools yet"));
      onChange("empty");
      return;
    }
    status.load(async (signal) => {
      try {
        const loaded = await request<LoadedTools>({ path: "tools/load", body: { tools: input }, signal });
        const { names } = loaded.summary;
        onChange({ input, count: names.length, sample: sampleFor(names) });
        return [
          h("p", { class: "read" }, `${plural(names.length, "tool")}, read as ${KINDS[loaded.kind] ?? loaded.kind}`),
          warnings(loaded.warnings.map(inEditorsTerms)),
        ];
      } catch (error) {
        if (!signal.aborted) onChange("unreadable");
        if (signal.aborted || !(error instanceof ApiError) || error.status !== 422) throw error;
        const goTo = error.line !== undefined && pointAt(error.line);
        return notice("bad", inEditorsTerms(error.message), isForeign(input.payload, error) && howToConvert(), goTo);
      }
    });
  }

  function pointAt(line: number): Child {
    editor.markLine(line);
    return button(`Go to line ${line}`, () => editor.goToLine(line));
  }

  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") open(event.dataTransfer.files[0]);
  };
  status.element.ariaLive = "polite";
  const element = h(
    "section",
    { class: "tools", "aria-labelledby": "tools-title", ondragover: onDrag, ondrop: onDrag },
    h(
      "header",
      {},
      h("h2", { id: "tools-title" }, "Tools"),
      chooser,
      button("Open file", () => picker.click()),
      picker,
    ),
    editor.element,
    status.element,
  );
  return { element, show, start: () => show(own ? undefined : FIRST_SAMPLE) };
}

/** Whatever is not JSON is read as TypeScript, so the server takes any other language for a mistake in that. */
function isForeign(text: string, { message }: ApiError): boolean {
  return /^\s*[[{]/.test(text) ? /"(mcpServers|servers)"\s*:/.test(text) : !message.includes("haft convert");
}

function howToConvert(): Child {
  const command = h("code", {}, "haft convert FILE --to mcp");
  return ["This page reads JSON and TypeScript. For Python, YAML or an MCP server, paste the output of ", command, "."];
}

/** The server names the text by its place in the request. */
function inEditorsTerms(message: string): string {
  return message.replace(/^tools\.payload/, "The text").replaceAll("tools.payload", "the text");
}
