/** Enough decimals to hold all of a float that rounding can depend on. */
const EXACT_DECIMALS = 100;

/** A whole number rounded to a multiple of `10 ** places`, a half going to the even side. */
export function roundWhole(value: bigint, places: number): bigint {
  if (value < 0n) return -roundWhole(-value, places);
  if (places > String(value).length) return 0n;
  const unit = 10n ** BigInt(places);
  const [quotient, twiceRest] = [value / unit, 2n * (value % unit)];
  return (twiceRest > unit || (twiceRest === unit && quotient % 2n === 1n) ? quotient + 1n : quotient) * unit;
}

/** `toFixed` with a half going to the even side. Negative `decimals` round to tens, hundreds and so on. */
export function fixed(value: number, decimals: number): string {
  const size = Math.abs(value);
  const digits =
    size < 1e21 ? size.toFixed(EXACT_DECIMALS).replace(".", "") : BigInt(size) + "0".repeat(EXACT_DECIMALS);
  const rounded = roundWhole(BigInt(digits), Math.max(0, EXACT_DECIMALS - decimals));
  const text = String(rounded).padStart(EXACT_DECIMALS + 1, "0");
  const fraction = decimals > 0 ? `.${text.slice(-EXACT_DECIMALS).slice(0, decimals)}` : "";
  return `${value < 0 ? "-" : ""}${text.slice(0, -EXACT_DECIMALS)}${fraction}`;
}
