export { BoundedCache } from "./bounded-cache.js";
export { checkCap, checkCount } from "./check-count.js";
export { decodeText } from "./decode-text.js";
export {
  describeError,
  type ErrorCode,
  errorMessage,
  HaftError,
  type HaftErrorOptions,
  isHaftError,
} from "./errors.js";
export { checkFormatVersion } from "./format-version.js";
export { append, groupBy } from "./groups.js";
export { Html, html, reportPage } from "./html.js";
export {
  canonicalJson,
  enforceNesting,
  getKey,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
  mapValues,
  numberFromText,
  setKey,
  stringifyJson,
} from "./json.js";
export { enforceLimit, type LimitName, limit, limitError, setLimits } from "./limits.js";
export { asCount, asObject, asObjects, asText } from "./loose-json.js";
export { mean, round, sum, wilsonInterval } from "./numbers.js";
export { type JsonRecord, parseJson, parseJsonLines, parseJsonRecords, tryParseJson } from "./parse-json.js";
export { Random } from "./random.js";
export { retry } from "./retry.js";
export { Semaphore } from "./semaphore.js";
export { sha256 } from "./sha256.js";
export { nearest, unknownIdError } from "./suggest.js";
export {
  escapeRegExp,
  estimateTokens,
  formatCount,
  listSome,
  maskSecrets,
  plural,
  printable,
  truncate,
  unicodeEscape,
} from "./text.js";
export { abortable, atMost, type Deferred, deadline, deferred, sleep, timerDelay } from "./waiting.js";
