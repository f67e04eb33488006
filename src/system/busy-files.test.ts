import { expect, test } from "vitest";
import { retryWhileBusy } from "./busy-files.js";

test.each([
  { platform: "win32", code: "EPERM", tries: 3 },
  { platform: "win32", code: "ENOSPC", tries: 1 },
  { platform: "linux", code: "EPERM", tries: 1 },
] as const)("on $platform, $code is tried $tries times", async ({ platform, code, tries }) => {
  let made = 0;
  const work = async () => (++made < 3 ? Promise.reject(Object.assign(new Error(code), { code })) : "moved");
  expect(await retryWhileBusy(work, platform).catch((error) => error.code)).toBe(tries === 3 ? "moved" : code);
  expect(made).toBe(tries);
});
