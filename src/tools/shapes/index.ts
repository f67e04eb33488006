export { convertTools, TARGET_SHAPES, type TargetShape } from "./convert-tools.js";
export { groupPrefix, qualifySharedNames } from "./qualify-names.js";
export { detectShape, type ReadToolsOptions, readTools } from "./read-tools.js";
export { SOURCE_SHAPES, type SourceShape } from "./shape.js";
