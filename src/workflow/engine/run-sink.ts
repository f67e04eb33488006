import { HaftError, nearest, plural } from "../../base/index.js";
import { nodeFetch } from "../../models/node.js";
import { digest } from "../digest.js";
import type { SinkProcess } from "../document/document.js";
import type { AdapterSpec, FileSink, HttpSink } from "../document/io-specs.js";
import { bodyOf, headersOf, send, urlOf } from "../io/http-sink.js";
import { appendSynced, planAddition, planFiles, replaceFile, sinkText } from "../io/write-files.js";
import type { Workflow } from "../load-workflow.js";
import type { RunSettings } from "../options.js";
import { fillStrictly } from "../placeholders.js";
import type { Results } from "../results.js";
import { writeValue } from "../values/json-text.js";
import type { Value } from "../values/value.js";
import { type Frame, report, whereIs } from "./run.js";
import { writeOnce } from "./writes.js";

type Place = { id: string; where: string };

export async function runSink(process: SinkProcess, frame: Frame): Promise<void> {
  const { sink, recordAs } = process;
  const { run, results } = frame;
  checkGate(process, run.workflow, run.options);
  const value = valueToWrite(process, results);
  const place = { id: `sink ${process.id}${frame.rounds}`, where: whereIs(frame, process.name) };
  if (sink.type === "stream" || ("appends" in sink && sink.appends)) await awaitTurn(frame);
  let recorded: Value = null;
  if (sink.type === "stream") {
    const prefix = fillStrictly(sink.prefix, results, "the sink's prefix");
    run.emit({ type: "print", stream: sink.stream, text: `${prefix}${sinkText(value)}\n` });
  } else if (sink.type === "http") recorded = await post(sink, value, place, frame);
  else if (sink.type === "adapter") recorded = await emit(sink, value, place, frame);
  else recorded = await save(sink, value, place, frame);
  if (recordAs !== undefined) results.set("outputs", recordAs, recorded);
  const files = Array.isArray(recorded) ? plural(recorded.length, "file") : recorded;
  report(frame, process.name, `${process.from} to ${"path" in sink ? files : "name" in sink ? sink.name : sink.type}`);
}

/** What is printed or added to a file keeps the order of the items, however many run at once. */
async function awaitTurn({ earlierItems, run }: Frame): Promise<void> {
  await Promise.all([earlierItems, run.awaitTurn?.()]);
}

export function checkGate({ sink }: SinkProcess, { plugins }: Workflow, { allowWrites }: RunSettings): void {
  if (allowWrites || sink.type === "stream" || (sink.type === "adapter" && !plugins.sink(sink).writes)) return;
  throw new HaftError(
    "path_refused",
    `its ${"name" in sink ? sink.name : sink.type} sink writes, and this run may not`,
    {
      hint: "Pass --allow-writes.",
      details: { stops_run: true },
    },
  );
}

export function valueToWrite({ from }: SinkProcess, results: Results): Value {
  const value = results.find(from);
  if (value !== undefined) return value;
  const meant = nearest(from.replace(/.*\/|[{}]/g, ""), results.names());
  throw new HaftError("invalid_workflow", `there is no result "${from}" to write`, {
    hint: meant ? `Did you mean "${meant}"?` : 'Set "from" to a name or a path, without braces.',
  });
}

async function save(sink: FileSink, value: Value, place: Place, frame: Frame): Promise<Value> {
  const { workflow, appendSlot } = frame.run;
  const planned = planFiles(sink, value, frame.results, workflow.confinement);
  const files = planned.map(({ real }) => workflow.confinement.nameOf(real));
  const content = digest([files, planned.map(({ bytes }) => digest(bytes))]);
  await writeOnce(
    {
      ...place,
      content,
      isRepeatable: !sink.appends,
      async perform(begin) {
        if (!sink.appends) await begin({ files });
        for (const file of planned) {
          if (!sink.appends) await replaceFile(file, sink);
          else {
            await appendSlot.use(async () => {
              const { addition, bytes } = await planAddition(file, sink);
              await begin({ files, addition });
              await appendSynced(file, bytes);
            });
          }
        }
        return null;
      },
    },
    frame,
  );
  const paths = planned.map(({ shown }) => shown);
  return sink.type === "files" ? paths : (paths[0] ?? null);
}

function post(sink: HttpSink, value: Value, place: Place, frame: Frame): Promise<Value> {
  const { workflow, inputs, options, signal } = frame.run;
  const url = urlOf(sink, frame.results, { processes: workflow.file.processes, inputs }, options.allowHosts);
  const request = { headers: headersOf(sink, workflow.environment), body: bodyOf(sink, value), signal };
  return writeOnce(
    {
      ...place,
      content: digest([url.href, request.body]),
      isRepeatable: sink.method === "PUT",
      async perform(begin) {
        await begin();
        return BigInt(await send(sink, url, request, options.fetchFor?.(url.href) ?? nodeFetch));
      },
    },
    frame,
  );
}

async function emit(sink: AdapterSpec, value: Value, place: Place, frame: Frame): Promise<Value> {
  const { workflow, signal } = frame.run;
  const adapter = workflow.plugins.sink(sink);
  let text = "";
  const recorded = await writeOnce(
    {
      ...place,
      content: digest([sink.config, writeValue(value)]),
      isRepeatable: !adapter.writes,
      async perform(begin) {
        await begin();
        const emitted = await adapter.emit(value, sink.config, frame.results, signal);
        text = emitted.printed ?? "";
        return emitted.value;
      },
    },
    frame,
  );
  if (text !== "") {
    await awaitTurn(frame);
    frame.run.emit({ type: "print", stream: "stdout", text });
  }
  return recorded;
}
