import { checkFormatVersion, HaftError, isObject, type Json } from "../base/index.js";
import { isJudgementSettings, type JudgementSettings } from "./judgement-settings.js";

const FORMAT_VERSION = 1;

/** The way of calling tools that did best on one model. `ab-test --save` writes it, and the turn uses it. */
export interface Profile {
  format_version: number;
  model: string;
  /** Where it was measured, without credentials. Null for a model that runs in this process. */
  endpoint: string | null;
  /** Null when the protocol is `native`, as the endpoint then shows the tools itself. */
  format: string | null;
  protocol: string;
  measured: Measurement;
  /** Left out if the endpoint gave no probabilities to calibrate on. */
  judgement?: JudgementSettings;
}

export interface Measurement {
  /** A percentage. */
  accuracy: number;
  interval: [low: number, high: number];
  /** How many requests the accuracy rests on. */
  requests: number;
  /** What the model was asked, such as "generated tasks" or the name of a file of examples. */
  source: string;
  /** ISO 8601. */
  date: string;
}

export interface ProfileInput {
  model: string;
  endpoint?: string | null;
  format?: string | null;
  protocol: string;
  /** The date defaults to now. */
  measured: Omit<Measurement, "date"> & { date?: string };
  judgement?: JudgementSettings;
}

export function createProfile({ model, endpoint, format, protocol, measured, judgement }: ProfileInput): Profile {
  const { accuracy, interval, requests, source, date = new Date().toISOString() } = measured;
  const record = {
    format_version: FORMAT_VERSION,
    model,
    endpoint: endpoint ? withoutCredentials(endpoint) : null,
    format: protocol === "native" ? null : (format ?? null),
    protocol,
    measured: { accuracy, interval, requests, source, date },
    ...(judgement && { judgement: { ...judgement } }),
  };
  return readProfile(record, "the new profile");
}

/** Checks stored data and returns it as a profile. `subject` names it in errors. */
export function readProfile(value: Json, subject: string): Profile {
  const damaged = (problem: string): HaftError =>
    new HaftError("invalid_input", `${subject} is damaged: ${problem}`, {
      hint: "Delete it, or make it again with `haft ab-test --save`.",
    });
  if (!isObject(value)) throw damaged("it is not a JSON object");
  checkFormatVersion(value.format_version, FORMAT_VERSION, subject);
  const measured = isObject(value.measured) ? value.measured : {};
  const { interval } = measured;
  const valid = {
    model: isName(value.model),
    endpoint: value.endpoint === null || isName(value.endpoint),
    protocol: isName(value.protocol),
    format: isName(value.format) || (value.format === null && value.protocol === "native"),
    "measured.accuracy": isPercentage(measured.accuracy),
    "measured.interval": Array.isArray(interval) && interval.length === 2 && interval.every(isPercentage),
    "measured.requests": Number.isInteger(measured.requests) && Number(measured.requests) > 0,
    "measured.source": typeof measured.source === "string",
    "measured.date": isName(measured.date) && !Number.isNaN(Date.parse(measured.date)),
    judgement: value.judgement === undefined || isJudgementSettings(value.judgement),
  };
  const wrong = Object.entries(valid).find(([, isValid]) => !isValid);
  if (wrong) throw damaged(`"${wrong[0]}" is missing or not valid`);
  return value as unknown as Profile;
}

/** One line for a command that says which profile it uses. */
export function describeProfile({ format, protocol, measured }: Profile): string {
  const pair = format === null ? "native tool calling" : `${format} + ${protocol}`;
  return `${pair}, ${measured.accuracy.toFixed(1)}% of ${measured.requests} requests on ${measured.date.slice(0, 10)}`;
}

/** Keys travel in the user part and the query, so neither is kept. */
function withoutCredentials(endpoint: string): string | null {
  if (!URL.canParse(endpoint)) return null;
  const { protocol, host, pathname } = new URL(endpoint);
  return host === "" ? null : `${protocol}//${host}${pathname.replace(/\/$/, "")}`;
}

function isName(value: Json | undefined): value is string {
  return typeof value === "string" && value !== "";
}

function isPercentage(value: Json | undefined): boolean {
  return typeof value === "number" && value >= 0 && value <= 100;
}
