import { describe, onTestFinished } from "vitest";
import { queueSuite, storeSuite } from "../../test/support/job-suites.js";
import { createJobStore } from "./index.js";

describe("items in this process", () => queueSuite(async (work) => work));

describe("jobs in memory", () =>
  storeSuite(async (options) => {
    const store = createJobStore<any, any, any>(options);
    onTestFinished(store.close);
    return store;
  }));
