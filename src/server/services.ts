import type { Profile } from "../advisor/index.js";
import type { AbTestJobs } from "../measure/node.js";
import type { Telemetry } from "../telemetry/index.js";
import type { ServerModels } from "./server-models.js";

/** What routes may use of a running server. */
export interface Services {
  version: string;
  keyRequired: boolean;
  models: ServerModels;
  /** What `ab-test --save` stored for the default model. */
  profile: Profile | undefined;
  jobs: AbTestJobs;
  telemetry: Telemetry | undefined;
}
