import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { type Handler, openDispatcher, openRedisJobStore, startWorker } from "../src/jobs/node.js";
import { scratch } from "./support/files.js";
import { counting, queueSuite, reaches, storeSuite } from "./support/job-suites.js";
import { freePort } from "./support/redis.js";
import { latch, redisForTest, startHaft, startHaftWorker, until } from "./support/workers.js";

async function worker(url: string, handler: Handler) {
  const started = await startWorker({ url, concurrency: 4, handlers: { test: handler } });
  onTestFinished(async () => void (await started.drain(0)));
  return started;
}

async function dispatcher(url: string, options = {}) {
  const notices: string[] = [];
  const opened = await openDispatcher({ url, onNotice: (message) => notices.push(message), ...options });
  onTestFinished(() => opened.close());
  return { notices, send: opened.send.bind(opened), close: () => opened.close() };
}

async function jobStore(url: string, options: any) {
  const store = await openRedisJobStore<any, any, any>({ maxJobs: 1, ...options }, { url });
  onTestFinished(() => store.close());
  return store;
}

describe("items on two workers", () =>
  queueSuite(async (work) => {
    const { url } = await redisForTest();
    await Promise.all([worker(url, work), worker(url, work)]);
    const { send } = await dispatcher(url);
    return (item, context) => send("test", item, context);
  }));

describe("jobs in Redis", () => storeSuite(async (options) => jobStore((await redisForTest()).url, options)));

describe("items", () => {
  test.each([{ durable: true }, { durable: false }])("are each done once across a restart (%o)", async (options) => {
    const redis = await redisForTest(options);
    const gate = latch();
    await worker(redis.url, async (item, { ask }) => gate.pass().then(() => ask("double", item)));
    const { send, notices } = await dispatcher(redis.url);
    const asked: number[] = [];
    const topics = { double: (item: number) => asked.push(item) && item * 2 };
    const items = [...Array(10).keys()];
    const results = Promise.all(items.map((item) => send("test", item, { topics })));
    await until(() => gate.waiting === 4);
    await redis.kill();
    gate.open();
    await until(() => notices.length > 0);
    await redis.start();
    expect(await results).toEqual(items.map((item) => item * 2));
    expect([gate.waiting, asked.sort()]).toEqual([10, items]);
  });

  test("a question that is slow to answer is acted on once, though it is asked again", async () => {
    const { url } = await redisForTest();
    await worker(url, (_, { ask }) => ask("slow"));
    const spy = new Redis(url);
    onTestFinished(() => spy.disconnect());
    await spy.psubscribe("*");
    let [sent, acted] = [0, 0];
    spy.on("pmessage", (_pattern, _channel, text) => text.includes('"slow"') && sent++);
    const slow = () => ++acted && until(() => sent >= 2);
    await (await dispatcher(url)).send("test", 1, { topics: { slow } });
    expect(acted).toBe(1);
  });

  test("wait for a worker, and say so once", async () => {
    const { url } = await redisForTest();
    const { send, notices } = await dispatcher(url);
    const result = send("test", 20);
    await until(() => notices.length > 0);
    await worker(url, async (item: number) => item + 1);
    expect([await result, notices]).toEqual([21, [`Waiting for a worker. Start one with: haft worker --redis ${url}`]]);
  });

  test("are done here while there is no worker, if they can be", async () => {
    const { url } = await redisForTest();
    const { send } = await dispatcher(url);
    const otherwise = async () => "here";
    await worker(`${url}/1`, async () => "in another database");
    expect(await send("test", 1, { otherwise })).toBe("here");
    await worker(url, async () => "there");
    expect(await send("test", 1, { otherwise })).toBe("there");
  });

  test("that outlast a worker's grace go to another", async () => {
    const { url } = await redisForTest();
    const gate = latch();
    const first = await worker(url, () => gate.pass().then(() => "late"));
    const result = (await dispatcher(url)).send("test", 1);
    await until(() => gate.waiting);
    expect(await first.drain(0)).toBe(1);
    gate.open();
    await worker(url, async () => "second");
    expect(await result).toBe("second");
  });

  test("fail when Redis stays away", async () => {
    const redis = await redisForTest();
    const { send } = await dispatcher(redis.url, { patience: 1 });
    await redis.kill();
    await expect(send("test", 1)).rejects.toMatchObject({ code: "queue_unavailable" });
  });

  test("fail if they or their results cannot be carried", async () => {
    const { url } = await redisForTest();
    const deep = JSON.parse(`${"[".repeat(200)}${"]".repeat(200)}`);
    await worker(url, async () => deep);
    const { send } = await dispatcher(url);
    for (const item of [deep, 1]) await expect(send("test", item)).rejects.toThrow("a message for a worker");
  });
});

describe("jobs", () => {
  test("go on from their steps after the server and Redis restart", async () => {
    const redis = await redisForTest({ durable: true });
    const [before, after] = [counting(), counting()];
    const first = await jobStore(redis.url, before);
    const tag = 2n ** 64n;
    const finished = await reaches(first, (await first.submit({ to: 1 }, 1)).id, { status: "done" });
    const running = await first.submit({ to: 4, holdAt: 2, tag }, 4);
    const queued = await first.submit({ to: 1 }, 1);
    await reaches(first, running.id, { done: 2 });
    await first.close();
    await redis.restart();
    after.gate.open();
    const second = await jobStore(redis.url, after);
    await reaches(second, queued.id, { status: "done" });
    expect(await second.get(running.id)).toMatchObject({ status: "done", result: { steps: [0, 1, 2, 3], tag } });
    expect([after.counted, await second.get(finished.id)]).toEqual([[2, 3, 0], finished]);
  });

  test("are written again to a Redis that comes back empty, and refused while it is away", async () => {
    const redis = await redisForTest();
    const store = await jobStore(redis.url, counting());
    const { id } = await store.submit({ to: 4, holdAt: 2 }, 4);
    await redis.kill();
    await expect(store.submit({ to: 1 }, 1)).rejects.toMatchObject({ code: "queue_unavailable" });
    expect(await reaches(store, id, { done: 2 })).toMatchObject({ status: "running" });
    await redis.start();
    const other = await jobStore(redis.url, counting());
    await reaches(other, id, { done: 2 });
    expect(await other.list()).toHaveLength(1);
  });

  test("are shown and cancelled by another server, which takes them over when the first is gone", async () => {
    const { url } = await redisForTest();
    const heir = counting();
    heir.gate.open();
    const [first, second] = [await jobStore(url, counting()), await jobStore(url, heir)];
    const [one, two] = [await first.submit({ to: 4, holdAt: 2 }, 4), await first.submit({ to: 3, holdAt: 1 }, 3)];
    await until(async () => (await second.get(one.id)).partial?.steps.length === 2);
    expect(await second.cancel(one.id)).toMatchObject({ status: "cancelled", result: { steps: [0, 1] } });
    await reaches(first, two.id, { done: 1 });
    await first.close();
    await reaches(second, two.id, { status: "done" });
    expect(heir.counted).toEqual([1, 2]);
  });

  test("that a newer Haft wrote are refused by name", async () => {
    const { url } = await redisForTest();
    const client = new Redis(url);
    await client.hset("haft:v1:jobs", "a", '{"format_version": 2}').finally(() => client.disconnect());
    await expect((await jobStore(url, counting())).get("a")).rejects.toMatchObject({ code: "unsupported_version" });
  });
});

test("a Redis that cannot be used is named with the cause, and without its password", async () => {
  const { url, port } = await redisForTest({ password: "open-sesame" });
  const env = { HAFT_REDIS_PASSWORD: "open-sesame" };
  const cases = [
    [url, {}, "NOAUTH"],
    [`redis://:close-sesame@127.0.0.1:${port}`, {}, "WRONGPASS"],
    [`${url}/99`, env, "DB index is out of range"],
    [`redis://:close-sesame@127.0.0.1:${await freePort()}`, {}, "ECONNREFUSED"],
    [`:close-sesame@127.0.0.1:${port}`, {}, "not a redis:// or rediss:// URL"],
    [`redis://:100%sesame@127.0.0.1:${port}`, {}, "not a redis:// or rediss:// URL"],
    [`${url}#sesame@127.0.0.1:${port}`, {}, "not a redis:// or rediss:// URL"],
  ] as const;
  for (const [given, variables, cause] of cases) {
    const error = await openDispatcher({ url: given, env: variables }).catch((thrown) => thrown);
    expect(error.message).toContain(cause);
    expect(error.message + error.hint).not.toContain("sesame");
  }
  const started = await startWorker({ url, env, concurrency: 1, handlers: { test: async () => "in" } });
  expect(await (await dispatcher(`redis://:open-sesame@127.0.0.1:${port}`)).send("test", 1)).toBe("in");
  await started.drain();
});

describe("a user of an ACL", () => {
  const RIGHTS = "~haft:v1:* &haft:v1:* +@all -@dangerous +info";
  const env = { HAFT_REDIS_PASSWORD: "open/sesame@100%" };

  async function withUser() {
    const redis = await redisForTest();
    const admin = new Redis(redis.url);
    onTestFinished(() => admin.disconnect());
    const grant = (rights: string) => admin.call("ACL", "SETUSER", "haft", ...rights.split(" "));
    await grant(`on >${env.HAFT_REDIS_PASSWORD} ${RIGHTS}`);
    return { admin, grant, url: `redis://haft@127.0.0.1:${redis.port}` };
  }

  test.each(["-evalsha", "-info", "-publish", "-@write", "resetkeys"])("is refused at once with %s", async (lack) => {
    const { url, grant } = await withUser();
    await grant(lack);
    await expect(openDispatcher({ url, env })).rejects.toMatchObject({ hint: expect.stringContaining(RIGHTS) });
  });

  test("works with the documented rights, and a worker waits quietly while they are withdrawn", async () => {
    const { url, admin, grant } = await withUser();
    const errors: unknown[] = [];
    const log = (level: string, _event: string, fields?: object) => void (level === "error" && errors.push(fields));
    const started = await startWorker({ url, env, log, concurrency: 1, handlers: { test: grant } });
    onTestFinished(async () => void (await started.drain(0)));
    const { send } = await dispatcher(url, { env });
    expect(
      await (await jobStore(url.replace("@", `:${encodeURIComponent(env.HAFT_REDIS_PASSWORD)}@`), counting())).list(),
    ).toEqual([]);

    const refusals = async () => Number(/NOPERM:count=(\d+)/.exec(await admin.info("errorstats"))?.[1] ?? 0);
    await send("test", "-@scripting");
    await until(async () => errors.length > 0 && (await refusals()) > 2);
    expect(await refusals()).toBeLessThan(30);
    await grant(RIGHTS);
    expect(await send("test", "on")).toBe("OK");
    expect(new Set(errors.map((error) => JSON.stringify(error))).size).toBe(errors.length);
  });
});

test("over TLS, a worker names the host that it wants, and says how to trust its certificate", async () => {
  const redis = await redisForTest({ password: "open-sesame" });
  const path = scratch();
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";
  execFileSync("openssl", request.split(" "), { cwd: path(), stdio: "ignore" });
  // As at a hosted service, the name in the handshake picks the Redis.
  const front = createServer({ key: readFileSync(path("key.pem")), cert: readFileSync(path("cert.pem")) }, (socket) => {
    if (socket.servername === "localhost") pipeline(socket, connect(redis.port, "127.0.0.1"), socket, () => {});
    else socket.destroy();
  }).listen(0, "127.0.0.1");
  await once(front, "listening");
  onTestFinished(() => void front.close());
  const url = `rediss://:open-sesame@localhost:${(front.address() as AddressInfo).port}`;

  const untrusting = await startHaft(["worker", "--redis", url, "--debug"]).ended;
  expect(untrusting.stderr).toContain("NODE_EXTRA_CA_CERTS");
  const trusting = await startHaftWorker(url, [], { env: { NODE_EXTRA_CA_CERTS: path("cert.pem") } });
  const { code, stderr } = await trusting.stop("SIGTERM");
  expect(code).toBe(0);
  expect(untrusting.stderr + stderr).not.toContain("sesame");
});
