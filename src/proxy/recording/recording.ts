import type { JsonObject } from "../../base/index.js";
import type { ListedModel } from "../../models/index.js";
import type { Ask, Reply } from "../turn/ask.js";

/** The reply to a request that passed through untouched. */
export interface ForwardedText {
  content_type: string;
  text: string;
}

/** A folder of traces, which either keeps what is answered or answers from what was kept. */
export interface Recording {
  keep?(ask: Ask, reply: Reply, model: string): Promise<void>;
  keepForwarded?(path: string, body: JsonObject, reply: ForwardedText): Promise<void>;
  /** Throws when nothing was recorded for the request. */
  replay?(ask: Ask): Reply;
  replayForwarded?(path: string, body: JsonObject): ForwardedText | undefined;
  /** The models that a replay was recorded from. */
  readonly models?: readonly ListedModel[];
}
