import type { FormatRow, ProtocolRow } from "../../src/evidence/index.js";
import type { Health } from "../../src/server/routes/about.js";
import { request } from "../api/client.js";
import type { Tools } from "../editor/tools-pane.js";
import type { Child } from "../ui/dom.js";

export interface Panel {
  id: string;
  label: Child;
  content: Child;
  /** Called with new tools once the panel is open. A panel without it needs none. */
  update?(tools: Tools): void;
  /** It is told of new tools even while closed, as its label reports on them. */
  eager?: boolean;
}

/** What the server has, which does not change while it runs. */
export interface ServerFacts {
  health: Health;
  formats: Pick<FormatRow, "id" | "core" | "two_stage">[];
  protocols: string[];
}

export async function askServer(): Promise<ServerFacts> {
  // In turn, so that a user who declines to give a key is not asked again by a request that was refused later.
  const health = await request<Health>({ path: "health" });
  const { formats } = await request<Pick<ServerFacts, "formats">>({ path: "formats" });
  const { protocols } = await request<{ protocols: ProtocolRow[] }>({ path: "protocols" });
  return {
    health,
    formats: formats.filter(({ two_stage }) => !two_stage),
    protocols: protocols.map(({ id }) => id).sort(),
  };
}
