import { HaftError } from "./errors.js";

/** The option's value, if it is a whole number within the bounds. */
export function checkCount(name: string, value: number, min = 1, max = Number.MAX_SAFE_INTEGER): number {
  if (Number.isSafeInteger(value) && value >= min && value <= max) return value;
  const from = min === Number.MIN_SAFE_INTEGER ? "" : ` from ${min}`;
  const upTo = max === Number.MAX_SAFE_INTEGER ? "" : ` up to ${max}`;
  throw new HaftError("invalid_option", `${name} cannot be ${value}`, { hint: `Give a whole number${from}${upTo}.` });
}

/** A count from 1 that caps something, where `Infinity` lifts the cap. */
export function checkCap(name: string, value: number): number {
  return value > Number.MAX_SAFE_INTEGER ? value : checkCount(name, value);
}
