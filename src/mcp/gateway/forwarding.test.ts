import { describe, expect, test } from "vitest";
import {
  type Era,
  eventually,
  httpWorkshop,
  startGateway,
  stdioWorkshop,
  textOf,
} from "../../../test/support/gateway.js";

const HTTP = ["--http", "--port", "0"];
const canAnswer = { capabilities: { elicitation: {} } };

describe.each<{ client: Era; over: string; server: Era | "http" }>([
  { client: "legacy", over: "stdio", server: "legacy" },
  { client: "modern", over: "stdio", server: "modern" },
  { client: "legacy", over: "http", server: "http" },
  { client: "modern", over: "http", server: "legacy" },
])("a $client client over $over, and a $server server", ({ client: era, over, server }) => {
  async function open(options = {}, flags: string[] = []) {
    const bench = server === "http" ? await httpWorkshop() : stdioWorkshop("workshop", server);
    return startGateway({ bench }, [...(over === "http" ? HTTP : []), ...flags]).connect(era, options);
  }

  test("get results, progress, cancellation and questions through", async () => {
    const client = await open(canAnswer);
    expect((await client.call("photo")).content[0]).toEqual({ type: "image", mimeType: "image/png", data: "AAAA" });
    const traced = await client.callTool({ name: "call_tool", arguments: { name: "status" }, _meta: { trace: "7" } });
    expect(JSON.stringify(traced._meta ?? {})).not.toContain("workshop");
    expect(traced.structuredContent).toMatchObject({ label: "workshop", meta: { trace: "7" } });

    const reports: unknown[] = [];
    expect(textOf(await client.call("sand", {}, { onprogress: (report: unknown) => reports.push(report) }))).toBe(
      "smooth",
    );
    expect(reports).toEqual([1, 2].map((progress) => ({ progress, total: 2 })));

    const seen = async () => (await client.call("status")).structuredContent.seen;
    const cancel = new AbortController();
    const waiting = client.call("wait", {}, { signal: cancel.signal }).catch(() => "gave up");
    await eventually(async () => expect(await seen()).toEqual(["waiting"]));
    cancel.abort();
    expect(await waiting).toBe("gave up");
    await eventually(async () => expect(await seen()).toEqual(["waiting", "cancelled"]));

    client.setRequestHandler("elicitation/create", ({ params }) => {
      return { action: "accept", content: { colour: params.message === "Coat 1?" ? "red" : "blue" } };
    });
    expect(textOf(await client.call("paint"))).toBe("red and blue");
  });

  test("follow changes to tools, prompts and resources", async () => {
    const client = await open({}, ["--expose", "drill_*"]);
    const news: string[] = [];
    client.fallbackNotificationHandler = async ({ method, params }) =>
      void news.push(`${method} ${params?.uri ?? ""}`.trim());
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["plan"]);
    expect((await client.listTools()).tools).toHaveLength(3);
    const uri = "shop://rules";
    if (era === "legacy") await client.subscribeResource({ uri });
    else await client.listen({ toolsListChanged: true, promptsListChanged: true, resourceSubscriptions: [uri] });

    await client.call("retool", { tool: { name: "drill_hole", description: "Drill a hole." } });
    await eventually(() => expect(news).toContain("notifications/tools/list_changed"));
    expect(await client.find("drill")).toEqual(["drill_hole"]);
    expect((await client.listTools()).tools.at(-1)?.name).toBe("drill_hole");

    news.length = 0;
    await client.call("retool", { prompt: { name: "quote" } });
    await eventually(() => expect(news).toContain("notifications/prompts/list_changed"));
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["plan", "quote"]);

    await eventually(async () => {
      await client.call("retool", { touch: uri });
      expect(news).toContain(`notifications/resources/updated ${uri}`);
    });
  });
});

test.each<Era>(["legacy", "modern"])("a %s client that cannot be asked gets an error result", async (era) => {
  const client = await startGateway({ bench: stdioWorkshop() }).connect(era);
  const result = await client.call("paint");
  expect([result.isError, textOf(result)]).toEqual([
    true,
    expect.stringContaining("does not support form elicitation"),
  ]);

  const page = await client.call("sign_in").then(textOf, (error) => `${error.code} ${error.data.elicitations[0].url}`);
  expect(page).toMatch(era === "legacy" ? /^-32042 https:\/\/example.com\/in$/ : /Sign in first.*example.com\/in/);
});

test("a question never goes to another client than the one whose call it may be", async () => {
  const gateway = startGateway({ bench: stdioWorkshop() }, HTTP);
  const [first, second] = [await gateway.connect("legacy", canAnswer), await gateway.connect("legacy", canAnswer)];
  const cancel = new AbortController();
  const waiting = first.call("wait", {}, { signal: cancel.signal }).catch(() => {});
  await eventually(async () => expect((await second.call("status")).structuredContent.seen).toEqual(["waiting"]));
  expect(textOf(await second.call("paint"))).toContain("Several clients are calling this server");
  cancel.abort();
  await waiting;
});

test("prompts and resources reach the right one of two servers", async () => {
  const client = await startGateway({ east: await httpWorkshop("e"), west: await httpWorkshop("w") }).connect();
  const read = async (uri: string) => (await client.readResource({ uri })).contents;
  await eventually(async () => expect(await client.find("photo")).toEqual(["east__photo", "west__photo"]));

  expect(await read("shop://w/stock")).toEqual([{ uri: "shop://w/stock", text: "w has shop://w/stock" }]);
  expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([
    "haft://east/shop://rules",
    "shop://e/stock",
    "haft://west/shop://rules",
    "shop://w/stock",
  ]);
  expect(await read("haft://west/shop://rules")).toEqual([
    { uri: "haft://west/shop://rules", text: "w has shop://rules" },
  ]);
  await expect(read("shop://rules")).rejects.toThrow("haft://east/shop://rules, haft://west/shop://rules");
  expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(2);
  expect(await read("part://e/12")).toMatchObject([{ text: "e has part://e/12" }]);
  await expect(read("part://e/none")).rejects.toMatchObject({ code: -32602 });
  await expect(read("film://w")).rejects.toThrow("not found");
  await client.call("west__photo");
  expect(await read("film://w")).toMatchObject([{ text: "w has film://w" }]);

  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["east__plan", "west__plan"]);
  const { messages } = await client.getPrompt({ name: "west__plan", arguments: { wood: "oak" } });
  expect(messages).toMatchObject([{ content: { text: "w: plan in oak" } }]);
  await expect(client.getPrompt({ name: "other" })).rejects.toMatchObject({ code: -32602 });
  const ref = { type: "ref/prompt", name: "east__plan" } as const;
  expect((await client.complete({ ref, argument: { name: "wood", value: "o" } })).completion.values).toEqual([
    "plan oak",
  ]);
});

test("a subscription outlasts a restart, and ends with the client's", async () => {
  const client = await startGateway({ bench: stdioWorkshop() }).connect();
  const seen = async () => (await client.call("status")).structuredContent.seen;
  await client.subscribeResource({ uri: "shop://rules" });
  await client.call("crash");
  await eventually(async () => expect(await seen()).toEqual(["subscribe shop://rules"]));
  await client.unsubscribeResource({ uri: "shop://rules" });
  await eventually(async () => expect(await seen()).toContain("unsubscribe shop://rules"));
});
