export { type AbTestJob, type AbTestJobs, type AbTestJobsOptions, openAbTestJobs } from "./jobs.js";
export { type Journal, openJournal } from "./journal.js";
export { createJournalledLimiter, type JournalledLimiter } from "./journalled-limiter.js";
