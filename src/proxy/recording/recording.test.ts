import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { haft } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/files.js";
import { openaiServer } from "../../../test/support/openai-server.js";
import { ASKING, eventsOf, forecast, scriptedProxy, startProxy, twoCities } from "../../../test/support/proxy.js";
import { openaiCompatible } from "../../models/index.js";
import { recordTraces, replayTraces } from "../node.js";

const CHAT = "chat/completions";

async function converse(json: (path: string, body: unknown) => Promise<any>, system = "Today is 2026-12-25.") {
  const messages: any[] = [{ role: "system", content: system }, ...ASKING[CHAT].messages];
  for (;;) {
    const reply = await json(CHAT, { ...ASKING[CHAT], messages });
    const { message } = reply.choices?.[0] ?? {};
    if (!message?.tool_calls) return message?.content ?? reply.error;
    const [{ id, function: call }] = message.tool_calls;
    messages.push(message, { role: "tool", tool_call_id: id, content: forecast(JSON.parse(call.arguments)) });
  }
}

async function recorded(conversations = 1) {
  const path = scratch();
  const { json } = await scriptedProxy(twoCities, { recording: await recordTraces(path("traces")) });
  await Promise.all(Array.from({ length: conversations }, () => converse(json)));
  const files = readdirSync(path("traces")).map((name) => path(`traces/${name}`));
  return { path, folder: path("traces"), files, file: files[0] ?? "" };
}

test("each conversation becomes one trace, with its results, which eval scores", async () => {
  const { path, files, file } = await recorded(3);
  expect(files.map((each) => JSON.parse(readFileSync(each, "utf8")))).toMatchObject(
    Array(3).fill({
      request: "Oslo or Rome?",
      final_text: "Rome is warmer.",
      calls: [
        { tool: "get_weather", args: { city: "Oslo", days: 2 }, result: "4 degrees in Oslo", turn: 0 },
        { tool: "get_weather", args: { city: "Rome" }, result: "17 degrees in Rome", turn: 1 },
      ],
    }),
  );
  const gold = [{ city: "Oslo", days: 2 }, { city: "Rome" }].map((args) => ({ tool: "get_weather", args }));
  writeFileSync(path("gold.json"), JSON.stringify(gold));
  const scored = await haft(["eval", path("gold.json"), file, "--json"]);
  expect(scored.stderr).toBe("");
  expect(scored.json()).toMatchObject({ score: 1 });
});

test("a replay needs no model, can be run again, and serves any of the APIs as a stream", async () => {
  const { json, post, openai } = await startProxy({ recording: await replayTraces((await recorded()).folder) });
  expect([await converse(json), await converse(json)]).toEqual(["Rome is warmer.", "Rome is warmer."]);
  const events = await eventsOf(
    await post("messages", { ...ASKING.messages, system: "Today is 2026-12-25.", stream: true }),
  );
  expect(JSON.stringify(events)).toMatch(/Oslo first\..*Let me look\..*get_weather/);
  expect((await openai.models.list()).data).toMatchObject([{ id: "scripted" }]);
});

test("a request that was not recorded is refused with the difference, unless that is masked", async () => {
  const { folder } = await recorded();
  const strict = await startProxy({ recording: await replayTraces(folder) });
  expect(await converse(strict.json, "Today is 2027-01-01.")).toMatchObject({
    code: "not_recorded",
    message: expect.stringMatching(/system.*2026-12-25.*2027-01-01/),
  });
  const masked = await startProxy({ recording: await replayTraces(folder, { mask: [/\d{4}-\d\d-\d\d/] }) });
  expect(await converse(masked.json, "Today is 2027-01-01.")).toBe("Rome is warmer.");
});

test("credentials and images stay out of the files, and their requests still replay", async () => {
  const folder = scratch()();
  const [key, image] = [`ghp_${"aB3".repeat(12)}`, "QUJD".repeat(1000)];
  const content = [
    { type: "text", text: `Use ${key}.` },
    { type: "image_url", image_url: { url: `data:image/png;base64,${image}` } },
  ];
  const request = { ...ASKING[CHAT], messages: [{ role: "user", content }] };
  await (await scriptedProxy([`I will not use ${key}.`], { recording: await recordTraces(folder) })).json(
    CHAT,
    request,
  );
  const text = readFileSync(`${folder}/${readdirSync(folder)[0]}`, "utf8");
  expect([text.includes(key), text.includes(image)]).toEqual([false, false]);
  const { json } = await startProxy({ recording: await replayTraces(folder) });
  expect((await json(CHAT, request)).choices[0].message.content).toMatch(/^I will not use \[masked/);
});

test("a request that passed through is replayed byte for byte", async () => {
  const folder = scratch()();
  const server = await openaiServer(["Hello there."]);
  const model = openaiCompatible({ baseUrl: server.url, model: server.model });
  const request = { messages: ASKING[CHAT].messages, stream: true };
  const live = await (
    await (await startProxy({ model, recording: await recordTraces(folder) })).post(CHAT, request)
  ).text();
  const replayed = await (await startProxy({ recording: await replayTraces(folder) })).post(CHAT, request);
  expect([await replayed.text(), replayed.headers.get("content-type")]).toEqual([live, "text/event-stream"]);
});

test("a trace that cannot be written is a warning, and the client still gets its reply", async () => {
  const path = scratch();
  const warnings: string[] = [];
  const recording = await recordTraces(path("traces"), { onWarning: (message) => warnings.push(message) });
  rmSync(path("traces"), { recursive: true });
  writeFileSync(path("traces"), "");
  expect(await converse((await scriptedProxy(twoCities, { recording })).json)).toBe("Rome is warmer.");
  expect(warnings).toEqual(Array(3).fill(expect.stringContaining("not recorded")));
  await expect(recordTraces(path("traces"))).rejects.toMatchObject({ code: "file_unwritable" });
});

test("a trace still replays after an editor has saved it, beside other files", async () => {
  const { path, folder, file } = await recorded();
  const text = `\uFEFF// edited\n${readFileSync(file, "utf8")}`.replaceAll("\n", "\r\n");
  writeFileSync(file, Buffer.from(text, "utf16le"));
  writeFileSync(path("traces/gold.json"), "[]");
  expect(await converse((await startProxy({ recording: await replayTraces(folder) })).json)).toBe("Rome is warmer.");
});

test.each([
  {
    name: "a newer format",
    edit: (file: any) => Object.assign(file.replay, { format_version: 2 }),
    says: "format version 2",
  },
  {
    name: "a damaged reply",
    edit: (file: any) => delete file.replay.exchanges[1].reply.calls,
    says: "damaged recording",
  },
  { name: "no recording", edit: (file: any) => delete file.replay, says: "nothing is recorded" },
])("a folder with $name is refused at the start", async ({ edit, says }) => {
  const { folder, file } = await recorded();
  const content = JSON.parse(readFileSync(file, "utf8"));
  edit(content);
  writeFileSync(file, JSON.stringify(content));
  await expect(replayTraces(folder)).rejects.toThrow(says);
});
