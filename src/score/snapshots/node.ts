export { checkSnapshot, type SnapshotCheck, type SnapshotOptions } from "./check.js";
export { detectFramework } from "./scaffold/detect.js";
export { FRAMEWORK_IDS } from "./scaffold/frameworks.js";
export { scaffoldTests } from "./scaffold/scaffold.js";
export { SnapshotStore, snapshotFolder, storedFileName } from "./store.js";
