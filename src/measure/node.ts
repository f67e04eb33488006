export { type AbTestJob, type AbTestJobs, type AbTestJobsOptions, openAbTestJobs } from "./jobs.js";
export { type Journal, type JournalOptions, openJournal } from "./journal.js";
