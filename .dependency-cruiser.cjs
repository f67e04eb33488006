/** A folder imports only from the rows above its own. */
const layers = [
  ["base"],
  ["system"],
  ["tools", "evidence"],
  ["protocols"],
  ["formats", "guard", "models", "traces"],
  ["sources", "search", "score"],
  ["advisor", "jobs"],
  ["loop"],
  ["measure", "workflow", "mcp", "proxy", "telemetry"],
  ["server", "integrations"],
  ["cli"],
];

/** The cruiser reports a built-in without its `node:` prefix, so it is the one kind of path with no extension. */
const nodeBuiltin = "^[a-z0-9_:/]+$";

const layerRules = layers.flatMap((row, depth) =>
  row.map((folder) => ({
    name: `layer-${folder}`,
    severity: "error",
    from: { path: `^src/${folder}/` },
    to: { path: "^src/", pathNot: `^src/(${[folder, ...layers.slice(0, depth).flat()].join("|")})/` },
  })),
);

module.exports = {
  forbidden: [
    ...layerRules,
    {
      name: "through-the-entry",
      comment: "Another folder is imported through its index.ts or node.ts.",
      severity: "error",
      from: { path: "^src/([^/]+)/" },
      to: {
        path: "^src/",
        pathNot: ["^src/$1/", "^src/[^/]+/(index|node)\\.ts$", "^src/integrations/[^/]+/(index|node)\\.ts$"],
      },
    },
    {
      name: "index-is-free-of-node",
      comment: "An index.ts runs in browsers and on edge runtimes.",
      severity: "error",
      from: { path: "^src/.*\\bindex\\.ts$" },
      to: { path: ["^src/system/", "^src/.*\\bnode\\.ts$", nodeBuiltin], reachable: true },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "no-unresolved", severity: "error", from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "node", "default"],
      mainFields: ["main"],
    },
  },
};
