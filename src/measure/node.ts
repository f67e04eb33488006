export { type AbTestJob, type AbTestJobs, type AbTestJobsOptions, openAbTestJobs } from "./jobs.js";
export { openJournal } from "./journal.js";
