export { bestProfile } from "./best-profile.js";
export { type CalibrateOptions, calibrateJudgement } from "./calibration/calibrate.js";
export type { Example } from "./examples.js";
export {
  type CatalogueOptions,
  createTaskGenerator,
  generateCatalogue,
  REGIMES,
  type Regime,
  type Task,
  type TaskGenerator,
  type TaskOptions,
} from "./generator/tasks.js";
export { abTestPage } from "./html-report.js";
export { type AbTestOptions, type AbTestPlan, MEASURED_REGIMES, planAbTest } from "./plan.js";
export { type AbTestReport, accuracyOf, type Score } from "./report.js";
export { abTest, type RunOptions, runAbTest } from "./run.js";
export { READINGS, type Sample } from "./sample.js";
export { describeCaveats, describeClaim, describeInterval, describeRun } from "./wording.js";
