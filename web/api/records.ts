import type { ProtocolRow } from "../../src/evidence/index.js";
import type { GuardReport } from "../../src/guard/index.js";
import type { AbTestReport } from "../../src/measure/index.js";

// What the server adds to the library's own result types.

export interface Health {
  version: string;
  model: string;
  ab_test_ready: boolean;
}

export interface Loaded {
  kind: string;
  summary: { names: string[] };
  warnings: string[];
}

export interface Protocols {
  protocols: Pick<ProtocolRow, "id">[];
}

export interface Passage {
  tool: string;
  field: string;
  text: string;
  finding_ids: string[];
}

export interface Guarded extends GuardReport {
  passages: Passage[];
  cleaned: { payload: unknown };
}

export interface Job {
  id: string;
  status: "queued" | "running" | "done" | "failed" | "cancelled";
  done: number;
  total: number;
  result: AbTestReport | null;
  partial: AbTestReport | null;
  error: string | null;
}
