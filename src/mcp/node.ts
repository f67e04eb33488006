export { type LintIssue, lintMcpTools } from "./checks/lint.js";
export { asTool, definitionTokens, effectOf, type Listing } from "./checks/listing.js";
export { scorecardMarkdown } from "./checks/markdown.js";
export { MARKED_DESTRUCTIVE, planTest, type TestPlan } from "./checks/plan.js";
export type { Scorecard } from "./checks/scorecard.js";
export { listMcpServer, type TestServerOptions, testMcpServer } from "./checks/test-server.js";
export { acceptOffered, listOffered, unaccepted } from "./gateway/accept.js";
export { runGateway } from "./gateway/run.js";
export { recordMcpSession } from "./record/record-session.js";
