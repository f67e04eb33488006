import type { JobStore, JobStoreOptions } from "./job.js";
import { LocalJobs } from "./local-jobs.js";

/** Jobs that live and end with this process. */
export function createJobStore<Input, Result, Step>(
  options: JobStoreOptions<Input, Result, Step>,
): JobStore<Input, Result> {
  const jobs = new LocalJobs(options);
  return {
    submit: async (input, total) => jobs.submit(input, total),
    get: async (id) => jobs.view(id),
    list: async () =>
      jobs
        .records()
        .map(({ summary }) => ({ ...summary }))
        .reverse(),
    cancel: (id) => jobs.cancel(id),
    close: () => jobs.close("cancelled"),
  };
}
