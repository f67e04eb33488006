import { HaftError, isHaftError, truncate } from "../../base/index.js";
import type { Formula, MapProcess } from "../document/document.js";
import { evaluate } from "../expression/evaluate.js";
import type { Results } from "../results.js";
import { isTruthy, itemsOf, kindOf, type Value } from "../values/value.js";

export function holds(condition: Formula, results: Results): boolean {
  return isTruthy(valueOfFormula(condition, results));
}

export function itemsOfMap({ items }: MapProcess, results: Results): Value[] {
  const value = valueOfFormula(items, results);
  const list = itemsOf(value);
  if (list) return list;
  throw new HaftError("invalid_input", `the items, ${truncate(items.text, 80)}, are ${kindOf(value)} and not a list`, {
    hint: "To walk a model's reply, give its step an output_schema. To walk a text, give its source a splitter.",
  });
}

function valueOfFormula({ root, text }: Formula, results: Results): Value {
  try {
    return evaluate(root, results);
  } catch (error) {
    if (!isHaftError(error)) throw error;
    throw new HaftError(error.code, `in ${truncate(text, 80)}, ${error.message}`, { hint: error.hint, cause: error });
  }
}
