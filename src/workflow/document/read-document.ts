import { isHaftError, isObject, type Json, stringifyJson, truncate } from "../../base/index.js";
import type { Strictness } from "../../guard/index.js";
import { parseExpression } from "../expression/parse.js";
import { fromJson } from "../values/value.js";
import { readAgents } from "./agents.js";
import type { Formula, Placed, Process, Step, ToolReference, WorkflowDocument } from "./document.js";
import { Fields, type Reading } from "./fields.js";
import { readSink, readSource, readSplitter } from "./io-specs.js";

const PROCESS_TYPES = ["sequential", "template", "conditional", "loop", "map", "parallel", "source", "sink"] as const;
/** Named again here, since importing the guard would slow every start. */
export const GUARD_LEVELS = ["lenient", "standard", "strict"] as const satisfies readonly Strictness[];
const SHORTEST_TIMEOUT = 0.001;
const DEFAULT_MAX_ROUNDS = 20;

export function readDocument(json: Json, reading: Reading): WorkflowDocument {
  return new Fields(json, "", reading).readWith((fields) => {
    const version = fields.any("schema_version") ?? 1;
    if (version !== 1 && version !== 2)
      throw fields.error("schema_version", `cannot be ${stringifyJson(version)}`, "Haft reads versions 1 and 2.");
    fields.any("tool_plugins");
    const reader = new ProcessReader();
    return {
      version,
      ...readAgents(fields),
      processes: fields.each("processes", (each) => reader.process(each, undefined)),
      timeout: fields.number("timeout", SHORTEST_TIMEOUT),
    };
  });
}

class ProcessReader {
  readonly #timesNamed = new Map<string, number>();

  process(fields: Fields, outerAgent: string | undefined): Process {
    const typeKey = fields.spelling("process_type", "type");
    const type = fields.choice(typeKey, PROCESS_TYPES) ?? fields.missing(typeKey);
    const nameKey = fields.spelling("process_name", "name");
    const unnamed = `${type.charAt(0).toUpperCase()}${type.slice(1)}Process`;
    const name = type === "sequential" ? fields.givenText(nameKey) : (fields.text(nameKey) ?? unnamed);
    const placed = this.#place(name, fields, outerAgent);
    const { agent } = placed;
    const destination = (section: string, key: string): { section: string; resultKey: string } => ({
      section: fields.text("section") || section,
      resultKey: fields.text("result_key") || key,
    });
    if ((type === "conditional" || type === "parallel") && Object.hasOwn(fields.raw, "steps"))
      throw fields.error("steps", `cannot be in a ${type} process`, "Put the steps in a sequential process inside it.");

    switch (type) {
      case "sequential":
        return { type, ...placed, steps: this.#steps(fields, agent), isImplied: false };
      case "template":
        return { type, ...placed, template: fields.filledText("template"), ...destination("outputs", "text") };
      case "conditional":
        return {
          type,
          ...placed,
          condition: readFormula(fields, "condition") ?? fields.missing("condition"),
          ifTrue: this.#children(fields, "then", agent),
          ifFalse: this.#children(fields, "else", agent),
          recordAs: fields.text("record_as") || undefined,
        };
      case "loop":
        return {
          type,
          ...placed,
          condition: readFormula(fields, "condition"),
          mode: fields.choice("mode", ["until", "while"]) ?? "until",
          maxIterations: fields.count("max_iterations", 1) ?? 10,
          failsAtCap: fields.choice("on_max_iterations", ["stop", "error"]) === "error",
          variable: fields.text("iteration_var") || "iteration",
          resultKey: fields.text("iterations_key") || `${name}_iterations`,
          body: this.#body(fields, placed),
        };
      case "map":
        return {
          type,
          ...placed,
          items: readItems(fields),
          itemVariable: fields.text("item_var") || "item",
          indexVariable: fields.text("index_var") || "index",
          collect: fields.text("collect"),
          resultKey: fields.text("result_key") || `${name}_results`,
          concurrency: fields.count("concurrency", 1),
          continuesOnError: fields.choice("on_error", ["stop", "continue"]) === "continue",
          body: this.#body(fields, placed),
        };
      case "parallel":
        return {
          type,
          ...placed,
          branches: this.#children(fields, fields.spelling("branches", "processes"), agent),
          maxWorkers: fields.count("max_workers", 0) || undefined,
          onConflict: fields.choice("on_conflict", ["error", "last_wins", "section"]) ?? "error",
        };
      case "source":
        return {
          type,
          ...placed,
          source: (fields.object("source") ?? fields.missing("source")).readWith(readSource),
          splitter: readSplitter(fields),
          ...destination("inputs", "documents"),
        };
      case "sink":
        return {
          type,
          ...placed,
          sink: readSink(fields),
          from: fields.text(fields.spelling("from", "source_key")) || "outputs",
          recordAs: fields.text("record_as") || undefined,
        };
    }
  }

  #place(name: string, fields: Fields, outerAgent: string | undefined): Placed {
    const times = (this.#timesNamed.get(name) ?? 0) + 1;
    this.#timesNamed.set(name, times);
    return { name, id: `${name}#${times}`, path: fields.path, agent: fields.text("agent") || outerAgent };
  }

  #children(fields: Fields, key: string, agent: string | undefined): Process[] {
    const read = (child: Fields): Process => this.process(child, agent);
    const only = isObject(fields.any(key)) ? fields.object(key) : undefined;
    return only ? [only.readWith(read)] : fields.each(key, read);
  }

  #body(fields: Fields, owner: Placed): Process[] {
    const processes = this.#children(fields, fields.spelling("processes", "body"), owner.agent);
    const steps = this.#steps(fields, owner.agent);
    if (steps.length === 0) return processes;
    const placed = this.#place(`${owner.name}_body`, fields, owner.agent);
    return [...processes, { type: "sequential", ...placed, steps, isImplied: true }];
  }

  #steps(owner: Fields, agent: string | undefined): Step[] {
    return owner.each("steps", (fields) => ({
      ...this.#place(fields.filledText(fields.spelling("step_name", "name")), fields, agent),
      system: fields.givenText("system_message"),
      prompt: fields.givenText("prompt_template"),
      tools: (fields.list("tools") ?? []).map((tool, at) => readTool(tool, `${fields.pathOf("tools")}[${at}]`, fields)),
      outputSchema: fields.object("output_schema")?.raw,
      timeout: fields.number("timeout", SHORTEST_TIMEOUT),
      maxRounds: fields.count("max_rounds", 1) ?? DEFAULT_MAX_ROUNDS,
      maxTools: fields.count("max_tools", 1),
      guard: fields.choice("guard", GUARD_LEVELS),
    }));
  }
}

function readTool(given: Json, path: string, step: Fields): ToolReference {
  if (typeof given === "string") {
    const dot = given.indexOf(".");
    return { plugin: dot < 0 ? undefined : given.slice(0, dot), name: given.slice(dot + 1), path };
  }
  return new Fields(given, path, step.reading).readWith((fields) => ({
    plugin: fields.text("plugin") || undefined,
    name: fields.filledText(fields.spelling("tool_name", "name")),
    path,
  }));
}

/** A JSON list is data, so the limits on an expression do not hold for it. */
function readItems(fields: Fields): Formula {
  const given = fields.any("items");
  if (!Array.isArray(given)) return readFormula(fields, "items") ?? fields.missing("items");
  return { text: truncate(stringifyJson(given), 80), root: { kind: "literal", value: fromJson(given), parts: [] } };
}

function readFormula(fields: Fields, key: string): Formula | undefined {
  const given = fields.any(key);
  if (given === undefined) return undefined;
  const text = !isObject(given)
    ? fields.givenText(key)
    : new Fields(given, fields.pathOf(key), fields.reading).readWith((inner) => {
        inner.choice("kind", ["expression"]);
        return inner.givenText(inner.spelling("expression", "value"));
      });
  try {
    return { text, root: parseExpression(text) };
  } catch (error) {
    throw isHaftError(error) ? fields.error(key, `is not a valid expression: ${error.message}`, error.hint) : error;
  }
}
