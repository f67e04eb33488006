import { HaftError } from "../../base/index.js";

/** An expression met a value that it cannot work on. */
export function valueError(problem: string, hint = "Correct the expression, or the value that it reads."): HaftError {
  return new HaftError("invalid_input", problem, { hint });
}
