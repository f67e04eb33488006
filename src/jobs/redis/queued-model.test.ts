import { expect, test } from "vitest";
import { HaftError } from "../../base/index.js";
import type { Model } from "../../models/index.js";
import type { Dispatcher, SendOptions } from "./dispatcher.js";
import { queuedModel } from "./queued-model.js";

const refuse = () => Promise.reject(new HaftError("endpoint_unauthorized", "refused", { hint: "Set the key here." }));

test.each([
  { asker: "a worker", send: refuse, hint: "each worker's own" },
  {
    asker: "the server",
    send: (_: string, __: unknown, given: SendOptions<unknown>) => given.otherwise?.(),
    hint: "here",
  },
])("a key refused to $asker is blamed on it", async ({ send, hint }) => {
  const model = { id: "m", contextWindow: refuse } as unknown as Model;
  const queued = queuedModel(model, { send } as unknown as Dispatcher, { orHere: true });
  await expect(queued.contextWindow()).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
});
