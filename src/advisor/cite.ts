import { round } from "../base/index.js";
import { getFact } from "../evidence/index.js";

/** A figure of the study that an answer rests on. */
export interface EvidenceRow {
  source: string;
  label: string;
  value: number;
  unit: "%";
  interval: number[] | null;
  note: string;
}

export function cite(
  source: string,
  label: string,
  value: number,
  { interval = null, note = "" }: Partial<Pick<EvidenceRow, "interval" | "note">> = {},
): EvidenceRow {
  return { source, label, value: round(value, 4), unit: "%", interval, note };
}

export function citeFact(id: string): EvidenceRow {
  const { source, label, value, interval } = getFact(id);
  return cite(source, label, value, { interval });
}

export function percent(value: number): string {
  return `${round(value, 2)}%`;
}

/** A fact within a sentence: `12.5% (sec_results)`. */
export function quoteFact(id: string): string {
  const { value, source } = getFact(id);
  return `${percent(value)} (${tableName(source)})`;
}

export function tableName(source: string): string {
  return source.replace("paper:", "");
}
