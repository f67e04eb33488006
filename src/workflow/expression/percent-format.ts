import { floatText, lengthOf, repr, toText, withTwoDigitExponent } from "../values/python-text.js";
import { isDict, isNumeric, kindOf, Tuple, type Value } from "../values/value.js";
import { valueError } from "./errors.js";
import { fixed } from "./rounding.js";

const FIELD = /%(?:\(([^)]*)\))?([-+ 0#]*)(\d{0,4})(?:\.(\d{0,2}))?(.?)/gs;
const BASES: Record<string, number> = { d: 10, i: 10, u: 10, x: 16, o: 8 };

/** Python's `'%s of %.1f' % values`. */
export function percentFormat(template: string, given: Value): string {
  const unused = given instanceof Tuple ? [...given.items] : [given];
  const text = template.replace(FIELD, (field: string, ...groups: (string | undefined)[]) => {
    const [key, flags = "", width, digits, type = ""] = groups;
    if (field === "%%") return "%";
    const value = key === undefined ? unused.shift() : isDict(given) ? given.get(key) : undefined;
    if (value === undefined) throw valueError(`there is no value for ${field}`);
    const precision = digits === undefined ? undefined : Number(digits);
    let body: string;
    if (type === "s" || type === "r") body = [...(type === "s" ? toText : repr)(value)].slice(0, precision).join("");
    else {
      const number = formatNumber(value, type.toLowerCase(), precision);
      const sign = number.startsWith("-") ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
      const zeros = flags.includes("0") && !flags.includes("-") ? Number(width) - sign.length : 0;
      body = sign + number.replace(/^-/, "").padStart(zeros, "0");
      if (/[A-Z]/.test(type)) body = body.toUpperCase();
    }
    const padding = " ".repeat(Math.max(0, Number(width) - lengthOf(body)));
    return flags.includes("-") ? body + padding : padding + body;
  });
  if (unused.length > 0 && !isDict(given) && !Array.isArray(given))
    throw valueError(`${repr(template)} has fewer fields than values`);
  return text;
}

function formatNumber(value: Value, type: string, precision: number | undefined): string {
  if (!/^[diuxofeg]$/.test(type)) throw valueError(`%${type} is not a format`, "Use %s, %r, %d, %x, %f, %e or %g.");
  if (!isNumeric(value)) throw valueError(`%${type} cannot take ${kindOf(value)}`);
  const number = Number(value);
  if (!Number.isFinite(number)) return floatText(number);
  const base = BASES[type];
  if (base) {
    const whole = BigInt(typeof value === "number" ? Math.trunc(value) : value).toString(base);
    return whole.replace(/\w+/, (digits) => digits.padStart(precision ?? 0, "0"));
  }
  if (type === "f") return fixed(number, precision ?? 6);
  if (type === "e") return withTwoDigitExponent(number.toExponential(precision ?? 6));
  const significant = Math.max(1, precision ?? 6);
  const scientific = withTwoDigitExponent(number.toExponential(significant - 1));
  const exponent = Number(scientific.split("e")[1]);
  const text = exponent < -4 || exponent >= significant ? scientific : fixed(number, significant - 1 - exponent);
  return text.replace(/(\.\d*[1-9]|\.)0*(?=e|$)/, (_, kept: string) => (kept === "." ? "" : kept));
}
