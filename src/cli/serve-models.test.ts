import { expect, test } from "vitest";
import type { Io } from "./io.js";
import type { ServeSettings } from "./serve-flags.js";
import { openServedModels } from "./serve-models.js";

test("a job taken over from another server cannot bring an endpoint that this one does not allow", async () => {
  const open = async (allowClientEndpoints: boolean) => {
    const settings = { endpoint: "http://own.example/v1", allowClientEndpoints } as ServeSettings;
    const models = await openServedModels(settings, { env: {} } as Io);
    return models.open({ model: "m", baseUrl: "http://client.example/v1" });
  };
  await expect(open(false)).rejects.toThrow("does not ask a client's own endpoint");
  expect(await open(true)).toMatchObject({ baseUrl: "http://client.example/v1" });
});
