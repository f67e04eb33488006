export { checkUniqueNames } from "./check-tools.js";
export { fits } from "./check-value.js";
export { coerceArguments } from "./coerce.js";
export { hasKind, mergeObjects } from "./combine-views.js";
export {
  type ContentPart,
  type ImagePart,
  isToolOutput,
  type TextPart,
  type ToolOutput,
  toolOutput,
} from "./content.js";
export { splitAtCommas, toBoolean, toNumber } from "./conversions.js";
export { type ArgsOf, defineTool, type SchemaInput, type ToolDefinition } from "./define-tool.js";
export { standardize } from "./dialects.js";
export { childPath, fieldSpelled } from "./fields.js";
export { foldName, joinWords, NAME_CASES, type NameCase, NameTable, nameWords } from "./names.js";
export { normalizeArguments } from "./normalize.js";
export { resolveReference } from "./references.js";
export { nestedHome, renestArguments } from "./renest.js";
export { argumentsView, schemaView } from "./schema-view.js";
export type { ConvertOptions, TargetShape } from "./shapes/convert-tools.js";
export * from "./shapes/index.js";
export { mapSchemas } from "./subschemas.js";
export type { ExecuteOptions, JsonSchema, Tool, ToolCall } from "./tool.js";
export {
  ANY,
  type ArrayView,
  allowsNull,
  alternatives,
  type Constraints,
  type EnumView,
  type Field,
  itemType,
  type ObjectView,
  type RefView,
  type ScalarView,
  type TypeView,
} from "./type-view.js";
export {
  describeProblems,
  schemaWarnings,
  toValidation,
  type ValidateOptions,
  type Validation,
  validateArguments,
  validateValue,
} from "./validate.js";
